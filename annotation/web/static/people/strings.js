// The People page's strings, as [English, Bangla].

import { addStrings } from "../language.js";

addStrings({
  people: ["People", "সদস্য"],
  "people invite": ["Invite", "আমন্ত্রণ দিন"],
  "people name": ["Name", "নাম"],
  "people role": ["Role", "ভূমিকা"],
  "people annotator": ["Annotator", "অ্যানোটেটর"],
  "people admin": ["Admin", "অ্যাডমিন"],
  "people revoked": ["Cannot sign in", "ঢুকতে পারবেন না"],
  "people link": ["The link for {}", "{}-এর লিংক"],
  "people link about": [
    "Send it to them privately: it works as a password. It is shown only now.",
    "লিংকটি শুধু তাঁকেই পাঠান: এটি পাসওয়ার্ডের কাজ করে। এটি আর দেখানো হবে না।",
  ],
  "people link local": [
    "It opens only on the server's own machine. For others, set url under [annotation] in bnqa.toml.",
    "লিংকটি শুধু সার্ভারের কম্পিউটারেই খুলবে। অন্যদের জন্য সেটিংসে সার্ভারের ঠিকানা দিন।",
  ],
  "people copy": ["Copy", "কপি করুন"],
  "people copied": ["Copied.", "কপি হয়েছে।"],
  "people copy yourself": ["Copy the selected link.", "বাছাই করা লিংকটি কপি করে নিন।"],
  "people renew": ["New link", "নতুন লিংক"],
  "people renew about": [
    "Their earlier link stops working on every device. Their work stays theirs.",
    "তাঁর আগের লিংক আর কোনো যন্ত্রে কাজ করবে না। তাঁর কাজ তাঁর নামেই থাকবে।",
  ],
  "people revoke": ["Revoke", "লিংক বাতিল"],
  "people revoke about": [
    "Their link stops working at once, and the items that they hold go to others. Their work stays in force.",
    "তাঁর লিংক এখনই বন্ধ হবে, আর হাতের প্রশ্নগুলো অন্যরা পাবেন। তাঁর করা কাজ বহাল থাকবে।",
  ],
  "people retract": ["Retract work", "কাজ প্রত্যাহার"],
  "people retract about": [
    "Earlier work by others counts again, and the items return to their queues. Answers to questions that this person reworded go back too. Certificates are tested again, and a model that learnt the work is retrained. Nothing is deleted, and the person can still sign in.",
    "অন্যদের আগের কাজ আবার গণ্য হবে, আর প্রশ্নগুলো কাজের তালিকায় ফিরবে। ইনি যেসব প্রশ্নের ভাষা বদলেছেন, সেগুলোর উত্তরও ফেরত যাবে। সনদ আবার পরীক্ষা করা হবে, আর যে মডেল এই কাজ থেকে শিখেছে তাকে নতুন করে শেখানো হবে। কিছুই মুছবে না, আর ইনি আগের মতোই ঢুকতে পারবেন।",
  ],
  "people since": ["Only work since (optional)", "শুধু এই তারিখ থেকে করা কাজ (ঐচ্ছিক)"],
  "people bad date": ["Complete the date, or clear it.", "তারিখটি পুরো লিখুন, বা মুছে দিন।"],
  "people in_force": ["In force", "বহাল আছে"],
  "people retracted": ["Retracted", "প্রত্যাহার করা হয়েছে"],
  "people nothing": ["None", "কিছু নেই"],
  "people do retract": ["Retract {}", "{}টি প্রত্যাহার করুন"],
  "people do undo": ["Bring back {}", "{}টি ফিরিয়ে আনুন"],
  "people working": ["Working…", "কাজ চলছে…"],
  "people done": ["Done.", "হয়ে গেছে।"],
  "people failed": [
    "It did not finish. The server's log says why. Try again.",
    "কাজটি শেষ হয়নি। কারণ সার্ভারের লগে আছে। আবার চেষ্টা করুন।",
  ],
  "people held back": [
    "Done. The rest stays retracted, since it would overrule newer work.",
    "হয়ে গেছে। বাকিগুলো ফেরালে পরের কাজ বাতিল হয়ে যেত, তাই সেগুলো ফেরানো হয়নি।",
  ],
  "people labels": ["Labels", "লেবেল"],
  "people rulings": ["Rulings", "সিদ্ধান্ত"],
  "people translation_verdicts": ["Translation verdicts", "অনুবাদের রায়"],
  "people questions": ["Written questions", "লেখা প্রশ্ন"],
  "people audit_verdicts": ["Audit verdicts", "নিরীক্ষার রায়"],
  "people ratings": ["Ratings", "মূল্যায়ন"],
});
