/** The `/cb…` commands: what each is for, and what it asks the model. `{}` is the user's words, which some require. */
export const PROMPTS: Record<string, [description: string, request: string]> = {
  cbindex: [
    "Build or update the index [estimate|force|verbose]",
    "Call index_codebase. Set estimateOnly, force or verbose only if the options below name it, and otherwise index incrementally. Report the counts and any warning.\nOptions: {?}",
  ],
  cbstatus: [
    "Show the index's state",
    "Call index_status, and report whether the index is ready, its provider and model, and its size. Change nothing.",
  ],
  cbreindex: ["Rebuild the whole index", "Call index_codebase with force true, and report the counts and any warning."],
  cbpeek: [
    "Find locations, without their code",
    "Call codebase_peek for the query below, and list the locations. Read no file.\nQuery: {}",
  ],
  cbsearch: [
    "Search the code by meaning",
    "Call codebase_search for the query below, and sum up the best matches with their paths.\nQuery: {}",
  ],
  cbfind: [
    "Find code by the cheapest route",
    "Find the code described below. Use implementation_lookup for a name, codebase_context or codebase_search for a concept, and grep for exact text. Stop once you have it.\nLooking for: {}",
  ],
  cbcontext: [
    "Get oriented in an unfamiliar area",
    "Call codebase_context for the area below, with tokenBudget 600 and limit 5, and explain how its parts fit.\nArea: {}",
  ],
  cbdef: [
    "Find a symbol's definition",
    "Call implementation_lookup for the symbol below, and give its file, line and signature.\nSymbol: {}",
  ],
  cbcallgraph: [
    "Show a function's callers or callees",
    "Call call_graph for the name below. The direction is callers, unless the line says callees.\nName: {}",
  ],
  cbpath: [
    "Find the calls from one function to another",
    "Call call_graph_path from the first name below to the second, and give the shortest chain.\nNames: {}",
  ],
  cbimpact: [
    "Show what a change touches [branch|PR#]",
    "Call pr_impact for the branch or pull request below, or for the current branch if there is none, and sum up what it could break.\nChange: {?}",
  ],
  cbhealth: [
    "Clean up the index, and report on it",
    "Call index_health_check, and report what it removed and what is still wrong.",
  ],
};

/** Nothing if the request needs words and there are none. */
export const fillPrompt = (request: string, words: string): string | undefined =>
  request.includes("{}") && !words ? undefined : request.replace(/\{\??\}/, () => words || "none");
