import { align } from "../alignment.ts";
import type { Claim } from "../claims.ts";
import { placingIn } from "../topics.ts";
import { type Detector, differInFigures } from "./clash.ts";
import { isCapability } from "./opposite.ts";
import { type Product, productsIn } from "./products.ts";

/** The products that `claim` names and `other` does not, under any name. */
function ownProducts(claim: Claim, other: Claim): Product[] {
  const theirs = productsIn(other.words).map(({ name }) => name);
  return productsIn(claim.words).filter(({ name }) => !theirs.includes(name));
}

/** One job goes to two rival tools, however it is put: "we use X for orders" and "orders are stored in Y". */
export const productClash: Detector = (a, b) => {
  const [inA, inB] = [ownProducts(a, b), ownProducts(b, a)];
  const [x, y] = inA.flatMap((x) => inB.filter(({ job }) => job === x.job).map((y) => [x.word, y.word]))[0] ?? [];
  if (!x || !y || a.denial || b.denial || differInFigures(a, b) || isCapability(a) || isCapability(b)) return undefined;
  // As a subject, a product is what the claim is about and no choice: "MySQL is backed up nightly".
  if (x.start < Math.max(1, a.verbAt) || y.start < Math.max(1, b.verbAt)) return undefined;
  const names = [...inA, ...inB].map(({ word }) => word);
  const alignment = align(a, b, [...names, ...placingIn(a, b)]);
  return { kind: "product", summary: `They choose differently, ${x.text} against ${y.text}`, alignment };
};
