// The strings of the Write screen, as [English, Bangla].

import { addStrings } from "../language.js";

addStrings({
  "queue write": ["Write questions", "প্রশ্ন লেখা"],
  "about write": ["Read an article's first lines, and ask what you would like to know.", "নিবন্ধের শুরুটুকু পড়ে যা জানতে ইচ্ছে করে, তা নিয়ে প্রশ্ন লিখুন।"],
  "awaits write": ["No article needs a question now.", "এখন কোনো নিবন্ধের জন্য প্রশ্ন লেখার দরকার নেই।"],
  "to written": ["Most Bangla articles have no question yet.", "বেশির ভাগ বাংলা নিবন্ধ নিয়ে এখনো কোনো প্রশ্ন নেই।"],
  write_begins: ["The article begins", "নিবন্ধের শুরু"],
  write_asks: ["What would you like to know about this?", "এ বিষয়ে আপনি কী জানতে চান?"],
  write_curious: ["Ask something that you really want to know, and that these lines do not answer.", "সত্যিই জানতে চান এমন কিছু জিজ্ঞেস করুন, যার উত্তর ওপরের লাইনগুলোতে নেই।"],
  write_named: ["Name the subject, so that the question is clear without the article.", "বিষয়টির নাম লিখুন, যাতে নিবন্ধ না দেখেও প্রশ্নটি বোঝা যায়।"],
  write_other: ["Somebody else will look for the answer. It may not be in the article.", "উত্তর খুঁজবেন অন্য একজন। নিবন্ধে উত্তর না থাকলেও চলবে।"],
  write_keys: ["Press Esc first to use the other shortcuts.", "অন্য শর্টকাট ব্যবহার করতে আগে Esc চাপুন।"],
  help_write: ["Return to the question", "প্রশ্ন লেখায় ফিরুন"],
});
