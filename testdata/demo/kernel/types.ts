export type Tier = "proven" | "hypothesis" | "speculative";

export interface Theory {
  id: string;
  axiom: string;
  category: string;
  tier?: Tier;
  keywords?: string[];
  links?: { to: string; kind: "depends" | "contradicts" | "generalizes" | "related" }[];
}
