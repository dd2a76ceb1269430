/** English function words, and the pieces that an apostrophe leaves behind. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those each any all both some such other own same few more most no nor not only
  i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
  it its itself they them their theirs themselves what which who whom when where why how here there
  am is are was were be been being have has had having do does did doing can could will would should
  and but if or because as until while so than then too very just now again once further please
  of at by for with about against between into through during before after above below to from up down in out on off
  over under s t d ll m re ve don doesn didn isn aren wasn weren hasn haven hadn won wouldn couldn shouldn`.split(
    /\s+/,
  ),
);
