import { stem } from "porter2";

/**
 * Words that people use in any request, whatever it is about. Authors seldom write them in a description, so a catalog's
 * own statistics take them for rare and telling.
 */
const WORDS = `
  want need like wish hope try help assist let give get got take make made put keep kept leave left bring go went gone come
  came say said tell told ask answer reply talk speak mean know knew think thought guess believe wonder feel seem look see
  saw seen show find found use provide offer suggest recommend explain describe understand learn start begin stop end finish
  done continue proceed wait hold stay turn move change add remove include set run work check happen become call allow
  must may might shall able possible sure maybe perhaps really actually currently already still yet also even ever never
  always often usually sometimes quite rather pretty much many lot little bit less least enough else instead anyway though
  however otherwise together away back around along across within without via per since etc kindly
  yes yeah yep nope ok okay fine right wrong thanks thank sorry hello hi hey bye welcome cool great good nice bad better best
  perfect awesome excellent interesting interested curious important specific particular certain different similar various
  new old big small large long short easy simple quick fast slow full whole available relevant related current latest recent
  something anything everything nothing someone anyone everyone somebody thing stuff way kind sort part piece example
  idea question information info detail option case point matter reason fact mind place side top bottom middle
  one two three four five six seven eight nine ten first second third last next previous another several every
  today tomorrow yesterday tonight morning afternoon evening night day week month year hour minute moment time later soon ago
  file line folder name word text
`;

export const EVERYDAY_STEMS: ReadonlySet<string> = new Set(WORDS.trim().split(/\s+/).map(stem));
