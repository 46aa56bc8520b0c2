// The pages that are not queues.

import { me } from "./api.js";
import { itemPage } from "./browse/item.js";
import { searchPage } from "./browse/search.js";
import { checksPage } from "./checks/page.js";
import { dashboardPage } from "./dashboard.js";
import { guidelinesPage } from "./guidelines.js";
import { peoplePage } from "./people/people.js";
import { rulingsPage } from "./rulings.js";

const outsideQueues = (work) => !work;

/**
 * `load({ path, query, openItem, signal })` returns or promises `{ element, keys }`.
 * `hasTab(work)` says whether the top bar links to the page, by the string called `name`.
 */
const PAGES = [
  { name: "browse", hasTab: outsideQueues, load: searchPage },
  { name: "item", load: itemPage },
  { name: "guidelines", hasTab: outsideQueues, load: () => ({ element: guidelinesPage() }) },
  {
    name: "dashboard",
    forAdmins: true,
    hasTab: () => true,
    load: async () => ({ element: await dashboardPage() }),
  },
  { name: "checks", forAdmins: true, load: checksPage },
  { name: "people", forAdmins: true, hasTab: outsideQueues, load: peoplePage },
  { name: "rulings", forAdmins: true, load: ({ openItem }) => rulingsPage(openItem) },
];

export const myPages = () => PAGES.filter((page) => !page.forAdmins || me.role === "admin");
