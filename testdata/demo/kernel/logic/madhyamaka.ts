import type { Theory } from "../types";

const category = "logic";

export const MADHYAMAKA = [
  { id: "T-1", axiom: "STEP 1 縁起: どの記録も、他の記録との関係の中で意味を持つ。", category, tier: "proven", keywords: ["縁起"] },
  {
    id: "T-2",
    axiom: "STEP 2 龍樹は、縁起するものを空と呼ぶ。",
    category,
    keywords: ["龍樹", "空"],
    links: [{ to: "T-1", kind: "depends" }],
  },
  { id: "T-3", axiom: "STEP 2 四句分別は、肯定、否定、両方、どちらでもない、の四つを調べる。", category },
] satisfies Theory[];
