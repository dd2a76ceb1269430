// Function words and courtesies of languages other than English. A task's are not looked up.
import { stem } from "porter2";

/** French, Spanish, Portuguese, German and Italian, without accents. None is an English word or a technical term. */
const LATIN = `le la les une et ou avec pour dans que qui je tu vous nous ce cette pas oui merci bonjour
  el los las una unos del por para como pero muy esta este gracias hola de en y
  uma nao obrigado obrigada voce isso
  der und oder ist sind ein eine einen ich nicht fur von zu auf bitte danke hallo ja nein
  il gli che sono grazie ciao`;

const CHINESE = "请问 可以 一个 一下 这个 那个 什么 怎么 如何 谢谢 没有 继续 现在 然后 就是 还是 不是";

const WORDS = new Set([...LATIN.split(/\s+/).map(stem), ...CHINESE.split(" ")]);
/** Pairs that hold a Chinese pronoun or particle, and pairs of hiragana, which are nearly always grammar. */
const GRAMMAR = /[的了吗呢吧啊我你您帮]|^\p{sc=Hiragana}+$/u;

export const isFiller = (term: string): boolean => WORDS.has(term) || GRAMMAR.test(term);
