// The pages that are not queues, and how an address names one: #page/path?query.

import { me } from "./api.js";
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

export function readAddress() {
  const [, page, path = "", query] = location.hash.match(/^#?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s);
  return { page, path, query: new URLSearchParams(query) };
}
