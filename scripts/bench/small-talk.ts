/** More prompts that need no skill, model-labelled, so that silence is not judged on twenty alone. */
export const SMALL_TALK = `
hi there
thank you so much
sounds good
no, the other one
go ahead
undo that
wait, stop
what did you just change?
looks good to me
can you repeat the last part
sorry, my mistake
rename foo to bar
fix the typo on line 12
remove the trailing whitespace
put the imports in alphabetical order
what's 12 squared
who wrote Hamlet?
how tall is Mount Everest
are you sure about that?
I'll be back in ten minutes
keep going
that didn't help
print the first ten lines of main.go
what does this variable mean
make it shorter
use tabs instead of spaces here
swap those two arguments
change the 5 to a 10
open the other file
which folder are we in
do the same for the second function
great, let's call it a day
I don't understand, say it another way
put it back how it was
add a blank line before the return
skip that step
is that everything?
nice work
please be more careful next time
option B
indent that block
drop the semicolon
what time is it in Tokyo
tell me a joke
let me think about it
hmm, interesting
one more thing
inline that constant
capitalize the heading
don't touch anything else
`
  .trim()
  .split("\n");
