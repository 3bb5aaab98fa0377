# What each fact is worth; see Scorer.h. The fact "gap.needs-braces" is the row `needs-braces` under `gap`.
# A number is a scale. A fact that is not here changes nothing.

# The chance of each kind of fault, where its pattern matches.
pattern:
  accumulate-type: 0.1
  add-argument: 0.015
  add-braces: 0.15
  add-case: 0.04
  add-cast: 0.012
  add-clause: 0.13
  add-else: 0.035
  add-operand: 0.025
  arithmetic-operator: 0.03
  array-size: 0.08
  assign-or-compare: 0.2
  assignment-operator: 0.025
  bitwise-operator: 0.015
  bounded-write: 0.02
  cast-check: 0.03
  cast-to-null-test: 0.01
  cast-type: 0.03
  char-as-byte: 0.15
  check-result: 0.015
  clamp: 0.012
  clone-copy: 0.25
  conditional-value: 0.01
  copy-branch: 0.007
  copy-case: 0.02
  copy-clause: 0.035
  copy-statement: 0.04
  declaration-type: 0.035
  delete-function: 0.0015
  delete-statement: 0.035
  drop-argument: 0.006
  drop-clause: 0.03
  drop-move: 0.06
  drop-operand: 0.02
  erase-result: 0.25
  format-string: 0.25
  if-or-while: 0.012
  increment: 0.018
  insert-assignment: 0.045
  insert-call: 0.02
  insert-conditional: 0.02
  insert-else: 0.012
  insert-guard: 0.07
  insert-jump: 0.04
  insert-release: 0.4
  insert-return: 0.02
  keep-result: 0.2
  literal-to-expression: 0.025
  logical-operator: 0.025
  macro-definition: 0.2
  map-lookup: 0.05
  missed-override: 0.25
  missing-initializer: 0.04
  move-statement: 0.025
  negate-condition: 0.02
  negate-value: 0.006
  null-assign: 0.003
  null-continue: 0.008
  null-return: 0.025
  null-throw: 0.01
  null-wrap: 0.015
  off-by-one: 0.05
  range-check: 0.025
  real-dividend: 0.07
  real-divisor: 0.1
  real-reciprocal: 0.003
  regroup: 0.015
  relational-operator: 0.09
  reorder-clauses: 0.004
  replace-argument: 0.015
  replace-callee: 0.05
  replace-condition: 0.04
  replace-constant: 0.04
  replace-expression: 0.015
  replace-field: 0.035
  replace-jump: 0.025
  replace-literal: 0.08
  replace-variable: 0.07
  return-value: 0.03
  round-up: 0.015
  shadowed-variable: 0.15
  sizeof-operand: 0.1
  stray-semicolon: 0.25
  swap-arguments: 0.025
  swap-operands: 0.01
  unwrap-else: 0.012
  unwrap-if: 0.01
  unwrap-value: 0.01
  value-or-reference: 0.06
  variable-to-expression: 0.025
  virtual-destructor: 0.1
  widen-operand: 0.04
  without-a-weight: 0.03
  wrap-in-if: 0.045
  wrap-in-loop: 0.003
  wrap-in-try: 0.002
  wrap-value: 0.012
  zero-memory: 0.02

# Of any pattern's edit.
edit:
  weakens-an-assertion: 0.02
  familiarity: {power: 1.6}
  rivals-of-its-pattern: {power: -1}
  rivals-on-its-line: {power: -1}
  least-rivals-on-its-line: 0.35
  reads-an-unread-variable: 3
  leaves-a-variable-unread: 0.25
  found-again: 1
  tests-for-null-at-the-crash: 4

gap:
  before-declaration: 0.3
  needs-braces: 0.5
  on-a-later-line: 0.5
  beside-no-statement-of-the-line: 0.4
  rivals: {power: -1}

# Of donors.
donor:
  rivals: {power: -1}
  least-rivals: 0.2
  in-other-file: 0.008
  lines-away-in-function: {base: 0.06, scale: 0.94, half: 4}
  lines-away-in-file: {base: 0.015, scale: 0.1, half: 20}
  other-copies: {base: 1, scale: 0.3}
  renamed-similarity: {base: 0.5, scale: 2}
  renamed: 0.5
  found-again: 1
  type-fit: 1

# These add up to how much a name belongs on a line.
relevance:
  unused: 0.006
  uses-in-function: 0.02
  lines-away-in-function: {base: 0.04, scale: 0.86, half: 2.5}
  log-uses-in-file: 0.008
  lines-away-in-file: {scale: 0.06, half: 15}

operator:
  "< to <=": 0.6
  "< to >": 0.15
  "< to >=": 0.1
  "< to !=": 0.07
  "< to ==": 0.08
  "<= to <": 0.6
  "<= to >=": 0.15
  "<= to >": 0.1
  "<= to ==": 0.1
  "<= to !=": 0.05
  "> to >=": 0.6
  "> to <": 0.15
  "> to <=": 0.08
  "> to !=": 0.1
  "> to ==": 0.07
  ">= to >": 0.6
  ">= to <=": 0.15
  ">= to <": 0.1
  ">= to ==": 0.1
  ">= to !=": 0.05
  "== to !=": 0.36
  "== to >=": 0.22
  "== to <=": 0.22
  "== to >": 0.1
  "== to <": 0.1
  "!= to ==": 0.4
  "!= to <": 0.2
  "!= to >": 0.2
  "!= to <=": 0.1
  "!= to >=": 0.1
  "&& to ||": 1
  "|| to &&": 1
  "+ to -": 0.7
  "+ to *": 0.2
  "+ to /": 0.06
  "+ to %": 0.04
  "- to +": 0.75
  "- to *": 0.1
  "- to /": 0.1
  "- to %": 0.05
  "* to +": 0.45
  "* to /": 0.35
  "* to -": 0.15
  "* to %": 0.05
  "/ to *": 0.4
  "/ to %": 0.35
  "/ to -": 0.15
  "/ to +": 0.1
  "% to /": 0.7
  "% to *": 0.1
  "% to -": 0.1
  "% to +": 0.1
  "& to |": 0.55
  "& to ^": 0.2
  "& to &&": 0.25
  "| to &": 0.55
  "| to ^": 0.25
  "| to ||": 0.2
  "^ to |": 0.5
  "^ to &": 0.5
  "<< to >>": 1
  ">> to <<": 1
  "= to +=": 0.55
  "= to -=": 0.15
  "= to |=": 0.15
  "= to *=": 0.1
  "= to &=": 0.05
  "+= to -=": 0.45
  "+= to =": 0.4
  "+= to *=": 0.15
  "-= to +=": 0.65
  "-= to =": 0.25
  "-= to /=": 0.1
  "*= to +=": 0.4
  "*= to /=": 0.35
  "*= to =": 0.25
  "/= to *=": 0.4
  "/= to %=": 0.3
  "/= to -=": 0.15
  "/= to =": 0.15
  "%= to /=": 0.7
  "%= to -=": 0.15
  "%= to =": 0.15
  "|= to &=": 0.4
  "|= to =": 0.4
  "|= to ^=": 0.2
  "&= to |=": 0.5
  "&= to =": 0.3
  "&= to ^=": 0.2
  "^= to |=": 0.5
  "^= to &=": 0.3
  "^= to =": 0.2
  "<<= to >>=": 1
  ">>= to <<=": 1
  orders-sequences: 0.1
  overloaded: 0.5
  orders-letters: 0.5
  orders-marks: 0.1
  orders-non-numbers: 0.2
  regroups: 0.7
  needs-parentheses: 0.3

callee:
  other-unused-result: 0.2
  gives-the-cast-type: 0.8
  macro-similarity: {base: 0.1, power: 2}
  macro-relevance: {base: 0.2}
  confusable-with: {power: -1}
  similarity: {base: 0.04, power: 2}
  relevance: {base: 0.3}

clause:
  tested-nearby: 2
  beside-focus: 2
  in-focus: 3.5
  member-of-focus: 0.7
  calls: 0.25
  compound: 0.3
  as-written: 0.55
  negated: 0.45
  emptiness-usual-way: 0.75
  emptiness-other-way: 0.25
  flag: 0.5
  null-usual-way: 0.85
  null-other-way: 0.15
  predicate-relevance: {base: 0.03}
  truth-test: 0.27
  written-elsewhere: 0.27
  against-constant: 0.24
  between-terms: 0.17
  predicate: 0.03
  flag-test: 0.05
  parity-like-others: 0.015
  parity: 0.003
  pair: 100
  pair-usual-way: 0.07
  pair-other-way: 0.05

comparison:
  proceed-if-equal: 0.17
  bail-if-equal: 0.3
  proceed-if-unequal: 0.2
  bail-if-unequal: 0.14
  proceed-if-less: 0.2
  bail-if-less: 0.14
  proceed-if-greater: 0.21
  bail-if-greater: 0.16
  proceed-if-at-most: 0.09
  bail-if-at-most: 0.11
  proceed-if-at-least: 0.13
  bail-if-at-least: 0.15
  orders-characters: 0.1
  orders-cursors: 0.6
  equates-characters: 1.9
  equates-cursors: 1.4
  equates-unordered: 2
  of-strings: 0.3
  of-aliases: 4
  name-similarity: {base: 0.5}
  of-flags: 0.03
  of-terms: 0.3

exit:
  nearness: {base: 0.25}
  not-early: 0.25
  ends-a-case: 0.1
  without-its-clean-up: 0.4
  with-some-clean-up: 0.5
  returns-nothing: 0.6
  returns-minus-one-like-others: 0.4
  returns-minus-one: 0.1
  returns-constant: 0.4
  returns-variable: 0.4
  returns-copy-of-this: 0.1
  throws-like-others: 3
  throws-what-is-expected: 1.5
  throws-any: 0.02
  throws-what-is-named: 0.05
  of-this-function: 1.2
  default-return: 0.7
  likeliest-throw: {base: 0.1}
  most-for-throws: 1.4
  continues: 0.35
  breaks: 0.35
  skips-the-usual-clean-up: 0.1

integer:
  as-a-digit: 1
  round-plus-one: 0.5
  plus-one: 1
  round-minus-one: 0.3
  minus-one: 1
  zero: 0.4
  one: 0.4
  negative-one: 0.15
  two: 0.15
  plus-two: 0.15
  minus-two: 0.12
  negated: 0.15
  large-doubled: 0.3
  doubled: 0.1
  halved: 0.1
  large-tenfold: 0.7
  tenfold: 0.03
  round-tenth: 0.2
  large-hundredfold: 0.3
  large-thousandfold: 0.15
  three: 0.05
  four: 0.05
  five: 0.03
  ten: 0.04
  hundred: 0.02
  large-to-huge: 0.1
  huge: 0.01
  negative-huge: 0.03
  in-failure: 0.03

real:
  plus-one: 0.5
  minus-one: 0.5
  tenfold: 0.5
  tenth: 0.5
  doubled: 0.3
  halved: 0.3
  zero: 0.4
  one: 0.4
  half: 0.2
  thousandth: 0.1
  thousandfold: 0.1
  negated: 0.2

character:
  next-in-run: 0.4
  next: 0.03
  other-case: 0.5
  common: 0.08
  in-failure: 0.08
  other-letter: 0.02

literal:
  in-same-row: 3
  number-written-elsewhere: 0.25

assignment:
  to-unassigned-local: 0.3
  to-unassigned-other: 0.6
  sets-what-could-step: 0.65
  increments: 0.17
  decrements: 0.08
  adds: 0.07
  subtracts: 0.03

call:
  drops-result: 0.3
  passes-any-pointer: 0.3
  passes-an-address: 0.7
  argument: 0.6
  clears: 0.4
  method-relevance: {base: 0.08}
  least-relevance: 0.01
  function-relevance: 1

copy:
  has-the-same-neighbour: 5
  length: {half: 60}
  two-statements: 0.15
  varies-the-previous: 1.2
  varies-a-neighbour: 0.5
  repeats-a-neighbour: 0.15

action:
  copy: 0.8
  call: 0.25

string:
  drops-line-end: 0.15
  adds-line-end: 0.4
  ends-in-space: 0.2
  line-end-for-space: 0.3
  backslash-for-slash: 3
  drops-leading-space: 0.4
  drops-space: 0.05
  other-space: 0.08
  space-before-conversion: 0.2
  skips-space-before-character: 0.4
  near-number: 0.25
  number-in-failure: 0.15
  other-case: 0.1
  word-in-failure: {scale: 2, power: 3}
  written-elsewhere: {base: 0.4}
  phrase-in-failure: {base: 0.06, power: 2}
  drops-one-of-a-set: {scale: 0.8, power: -1}
  drops-one-character: {scale: 0.2, power: -1}
  adds-failure-mark-to-set: 0.1
  adds-failure-mark: 0.01
  adds-mark-to-set: 0.03
  adds-letter-to-set: 0.01

term:
  size-of-object: {base: 0.3, scale: 0.4}
  member-of-object: {base: 0.03, scale: 0.4}
  own-member-in-failure: {base: 0.54}
  own-member: {base: 0.04}
  own-getter: 0.5
  global: 0.8
  first-element: 0.4
  pointee: 0.15
  element-of-pointer: 0.05
  element: 0.12
  expression: 0.8
  tokens: {half: 12}
  local: 1

constant:
  enumerator: {base: 0.03}
  null-character: 0.5
  zero: 2.5
  one: 1
  two: 0.2
  minus-one: 0.2
  empty-string: 0.3
  literal: 0.4
  named: 0.6
  paired-with-subject: {base: 2, scale: 0.3, power: -1}
  macro-similarity: {base: 0.05, power: 2}
  macro-relevance: {base: 0.3}
  sibling-relevance: {base: 0.1}
  sibling-similarity: {base: 0.5}
  of-the-same-macro: 2
  unrelated: 0.4
  paired-with-partner: 3

value:
  name-similarity: {base: 0.6}

substitute:
  fits-after-conversion: 0.8
  name-similarity: {base: 1, scale: 3, power: 2}
  field-similarity: {base: 1, scale: 3}

variation:
  literal: 1.2
  constant: 1.5
  literal-in-macro: 0.3
  variable: 0.8
  callee: 0.6
  comparison: 0.15
  step: 0.5
  assignment: 0.3
  field: 0.8

add-operand:
  plus: 0.4
  minus: 0.35
  times: 0.12
  divided-by: 0.08
  remainder: 0.05
  to-literal: 0.1
  to-value: 0.5
  start-of-run: 0.5
  taken-from: 0.08
  flag-in-call: 0.1
  flag-in-mask: 0.5
  sets-a-flag: 0.2
  clears-a-flag: 0.2
  joins-text: 0.05
  overloaded: 0.5

clamp:
  magnitude-of-no-difference: 0.1
  bounds: 0.3

drop-operand:
  sign: 0.6
  right: 0.45
  left: 0.25
  leaves-a-literal: 0.05

fraction:
  stays-an-integer: 0.05

negate-value:
  number: 0.3
  mask: 3

off-by-one:
  drops: 0.8
  in-ordering: 0.5
  of-a-size: 0.5
  adds: 0.25

quantity:
  character: 0.1
  no-integer: 0.4
  operand: 0.4

real-divisor:
  needs-a-cast: 0.3

swap-operands:
  seldom-swapped: 0.2

widen-operand:
  stays-narrow: 0.1
  of-a-sum: 0.15

add-braces:
  indented-apart: 0.03

add-else:
  exits: 0.9

copy-branch:
  starts-a-chain: 0.3

insert-else:
  before-no-if: 0.4

unwrap-if:
  always-leaves: 0.1
  drops-else: 0.3

add-argument:
  not-last: 0.3

drop-argument:
  drops: 0.5

replace-argument:
  like-the-parameter: {base: 0.3, power: 2}
  constant: 0.05

unwrap-value:
  unwraps: 0.5

wrap-value:
  wraps: 0.4
  changes-case: 0.1
  looks-up: 0.5
  signed-length: 0.3
  unsigned-character: 0.5
  function-relevance: 1

add-clause:
  narrows: 0.6
  widens: 0.3
  mixes-operators: 0.4
  pair: 0.04
  to-inner-chain: 0.2
  to-one-clause: 0.06

chain:
  protects-an-operand: 1.5
  ahead-of-an-effect: 0.3

copy-clause:
  usual-operator: 0.5
  other-operator: 0.15
  extends-a-chain: 2
  mark-beside-a-range: 0.5

drop-clause:
  several: 0.15
  one: 0.4

negate-condition:
  several-clauses: 0.15

reorder-clauses:
  swaps: 0.5

replace-condition:
  one-of: {power: -1}
  all-clauses: 0.05
  same-subject: 1.6
  other-subject: 0.6

assumption:
  checked-before: 0.15
  only-passed-on: 0.4
  wraps: 0.4
  leaves: 0.6

insert-conditional:
  clamps-what-was-just-set: 3
  clamps: 0.3

insert-guard:
  usual-place: 1.6
  other-place: 0.9
  ends-a-block: 0.5

null-assign:
  empty-string: 0.5

range-check:
  named-like-a-length: 5
  before-the-first: 0.6
  negative: 0.25
  past-the-end: 0.5
  either-end: 0.25
  divisor: 0.7

wrap-in-if:
  whole-branch: 0.3
  with-dependants: 0.3
  one: 0.8
  two: 0.12
  three: 0.06
  four: 0.03

wrap-in-try:
  goes-on: 0.3

if-or-while:
  runs-once: 0.5

replace-jump:
  stays-in-function: 3

clone-copy:
  not-named-so: 0.02

erase-result:
  loop-steps-too: 0.2

missing-initializer:
  only-used-here: 0.4
  in-the-class: 0.1
  zeroes: 0.5
  copies: 2
  used-parameter: 0.05
  unused-parameter: 2

value-or-reference:
  only-used-here: 0.5
  copies-a-parameter: 0.01
  copies-a-local: 0.15
  binds-a-scalar: 0.2
  binds-what-is-not-changed: 0.02
  capture: 0.4

insert-release:
  no-leak-reported: 0.01
  of-any-type: 0.2
  other-origin: 0.3

missed-override:
  makes-virtual: 0.4

map-lookup:
  throws: 0.4

char-as-byte:
  no-index: 0.1

keep-result:
  has-effects: 0.15

virtual-destructor:
  only-owned: 0.2

assignment-operator:
  was-plain: 0.5

increment:
  reverses: 0.4
  by-two: 0.08
  other-side: 0.5
  drops: 0.15
  adds: 0.05

logical-operator:
  binds-right: 0.6
  whole-chain: 0.6

regroup:
  negates-both-clauses: 0.1
  binds-right: 0.5
  compares-last: 2
  binds-left: 0.5
  divides-last: 0.7

delete-statement:
  further-lines: {half: 4}
  else: 0.2

insert-jump:
  breaks-a-case: 6
  continues-from-a-case: 0.3

insert-return:
  returns: 2
  throws: 0.4

move-statement:
  into-a-block: 0.4
  past: {power: -1.5}
  out-of-one-block: 0.8
  out-of-two-blocks: 0.2
  out-past-others: 0.4
  moves: 0.3
  declaration-within-its-block: 0.3

array-size:
  computed-plus-one: 0.6
  computed-doubled: 0.2
  plus-one: 0.25
  doubled: 0.15
  tenfold: 0.3
  hundredfold: 0.15
  thousandfold: 0.1
  only-used-here: 0.12

add-cast:
  to-what-is-wanted: 0.5
  to-the-other-operand: 0.4
  to-unsigned: 0.3

check-result:
  usual-test: 0.7
  other-test: 0.15

copy-case:
  with-another-body: 0.7

zero-memory:
  allocates: 1
  clears: 0.3

cast-type:
  number-to-byte: 0.05

declaration-type:
  assigned-here: 0.25
  only-used-here: 0.06
  result: 0.06

format-string:
  character-or-number: 0.03
  sign: 0.05
  all-types: 3
  precision: 0.015
  padding: 0.004
  notation: 0.015
  adds: 0.3

type:
  real-to-double: 1
  real-to-long-double: 0.1
  real-to-integer: 0.05
  small-to-int: 0.6
  small-to-other-sign: 0.3
  wider: 0.6
  signed: 0.4
  unsigned: 0.05
  integer-to-real: 0.15

sizeof-operand:
  own-element: 0.05
  other-array: 0.3
  other-element: 0.4
  declared-element: 0.5

literal-to-expression:
  pointer: 0.3
  variable: 0.6
  expression: 0.3
  named-constant: 0.1

macro-definition:
  uses: {scale: 0.1, power: -1}
  parentheses: 0.5
  operator: 0.4
  plus-one: 0.3
  minus-one: 0.2
  large-doubled: 0.15
  doubled: 0.02
  large-tenfold: 0.2
  large-hundredfold: 0.05
  halved: 0.03

replace-expression:
  nodes: {half: 4}
  term: 0.6
  constant: 0.1

replace-field:
  replaces: 0.6

replace-literal:
  is-a-condition: 0.1

replace-variable:
  one-use: 0.5
  each-use: 0.15

return-value:
  nothing: 0.05

variable-to-expression:
  expression: 0.35
  constant: 0.1

# The priors of candidates that no pattern makes.
source:
  fix-it: 0.5
  stock-fix-it: 0.1
  revert-of-a-word: 0.2
  least-revert: 0.002
  restore-tokens: 0.3
  restore-a-clause: 0.2
  restore-a-statement: 0.1
  repeat-an-edit: 0.3
  was-in-the-base: {base: 1, scale: 3, power: 2}
  genprog-statement: 0.001
  gi-token: 0.02
  gi-line: 0.001

# Of an edit that passes the tests. The size of a count or a share is e to that power.
survivor:
  deletes: 0.5
  drops-exit: 0.3
  constant: 0.2
  test-literal: 0.3
  disturbs: 0.7
  untested-copies: 0.4
  warns: 0.3
  overturned: {power: -1.6094}
  varied-inputs: {power: -3}
  undoes-change: 0.03
  intent-untested: 0.5
  intent-unproven: 0.02
  cancels-change: 0.003
  unlike-base: 0.2
  like-base: 1.2
  restores-base: 1.2

# That a fix is right. The first five powers are fitted, as `clang-repair-bench fit` does.
odds:
  base: {power: 0.12}
  share: {power: 0.51}
  score: {power: 1.34}
  behaviours: {power: -0.17}
  varied: {power: 0.24}
  corroborated: {power: 0.48}
  agreement: {power: 0.7}
  short-of-high: 5
