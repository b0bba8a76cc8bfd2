import { wordSet } from "./words.ts";

/** English grammar, which every comparison of words leaves out. */
export const STOP_WORDS = wordSet(`
  a about all also always am an and any are as at be been being but by can cannot could did do does each every for
  from had has have he her his how i if in into is it its just may me might must my neither never no nor not of on
  onto or our shall she should so some such than that the their them then there these they this those to us via was we
  were what when where which while who whom why will with would you your`);

/**
 * These name no subject either, so they are no terms. They do tell "before" from "after" and "roll up" from "roll
 * out", so they are kept where a rule or a keyword is matched. The last are German, French and Spanish.
 */
export const WEAK_WORDS = wordSet(`
  above across after again against although among another anyone anything because before below between both doing done
  down during eg either else etc even ever everyone everything further having here him however ie instead itself more
  most much nobody none nothing now off once one only other out over own per please rather same since someone
  something still themselves therefore though through thus too under unless until up upon very whenever whether whose
  within without yet get gets got going
  der die das und ist sind ein eine nicht mit von zu den dem für auf werden wird wir im le la les des du de et est
  sont un une pour dans que qui pas nous el los las y es en por con para se una del`);
