// `acceptance`, on made-up histories whose comments `suggest` wrote.
import assert from 'node:assert/strict';
import test from 'node:test';
import {GitHub} from './support/github.mjs';
import {Repository, numbered, program} from './support/repository.mjs';

const minute = 60, hour = 3600, day = 86400;
const start = Math.floor(Date.now() / 1000) - 100 * day;
const condition = (text) => numbered(20, {10: `if (${text})\n`});

class History {
  async open(t, base = {}) {
    this.repository = new Repository(t, base, {});
    this.host = await new GitHub(this.repository).start(t);
    this.host.pageSize = 10;
    return this;
  }

  /** Sets the clocks of GitHub and of git, in seconds from the start. */
  at(seconds) {
    this.host.now = new Date((start + seconds) * 1000);
    this.repository.env.GIT_COMMITTER_DATE = `${start + seconds} +0000`;
    return this;
  }

  /** Opens a pull request. The one before it stays as it is. */
  pull(files) {
    this.host.pulls[this.host.current].head = this.repository.head;
    this.repository.git('checkout', '-q', '--detach', 'main');
    this.host.pulls[++this.host.current] = {};
    return this.push(files);
  }

  push(files) {
    this.repository.push(files);
    return this;
  }

  close() { this.host.pulls[this.host.current].state = 'closed'; }
  repair(changes, patterns) { return this.host.suggest([this.repository.report([{changes, patterns}])]); }
  lint(findings, args = []) { return this.host.suggest([this.repository.yaml(findings), ...args]); }

  async run(args = [], status = 0) {
    const ran = await this.repository.run(program, ['acceptance', ...args], this.host.environment());
    assert.equal(ran.status, status, ran.err);
    assert.deepEqual(this.host.violations, []);
    return ran;
  }

  async json(args = []) { return JSON.parse((await this.run(['--json', ...args])).out); }
}

test('the figures of a history with every outcome', async (t) => {
  const history = await new History().open(t, {'a.c': numbered(20)});
  const {repository, host} = history;
  const expected = [];
  const expect = (outcome, seconds = null) => expected.push([host.current, outcome, seconds]);
  const relational = (time = 0) => history.at(time).pull({'a.c': condition('n > 5')}).repair([['a.c', '>', '>=']], ['relational']);
  const passing = () => host.suggest([repository.report([])]);

  // Between other commits, and retired by the next run.
  await relational();
  history.at(minute).push({'other.c': '1'}).at(10 * minute).push({'a.c': condition('n >= 5')});
  await passing();
  history.at(day).push({'a.c': `new\n${condition('n >= 5')}`}).close();
  expect('applied', 10 * minute);

  // In a force push, which also renames the file.
  await relational();
  repository.git('checkout', '-q', '--detach', 'main');
  repository.git('rm', '-q', 'a.c');
  history.at(30 * minute).push({'moved.c': condition('n >= 5')});
  expect('applied', 30 * minute);

  await relational();
  history.at(5 * hour).push({'a.c': condition('n >= Limit')}).close();
  expect('applied_with_changes', 5 * hour);

  await relational();
  history.at(hour).push({'a.c': condition('n > 4')});
  expect('fixed_another_way', hour);

  // The tests pass after an edit elsewhere.
  await relational();
  history.at(hour).push({'other.c': '2'}).at(2 * hour);
  await passing();
  expect('fixed_another_way', 2 * hour);

  // Posted twice, since GitHub outdated the first comment.
  await relational();
  host.comments.at(-1).line = null;
  await history.at(hour).push({}).repair([['a.c', '>', '>=']], ['relational']);
  assert.match(host.comments.at(-2).body, /no longer applies/);
  history.close();
  expect('ignored');

  await relational();
  history.at(hour).push({'a.c': condition('n >= 5')}).push({'a.c': condition('n > 5')}).close();
  expect('ignored');

  // One of two parts.
  await history.at(0).pull({'a.c': condition('n > 5'), 'b.c': 'int x = 1;\n'})
      .repair([['a.c', '>', '>='], ['b.c', '1', '2']], ['relational', 'literal']);
  history.at(3 * day).push({'b.c': 'int x = 2;\n'});
  expect('applied_with_changes', 3 * day);

  // GitHub no longer has the commit.
  await relational();
  host.comments.at(-1).original_commit_id = '0'.repeat(40);
  expect('unknown');

  await history.at(95 * day).pull({'b.c': numbered(20, {2: 'p = 0;\n', 12: 'q = 0;\n'})})
      .lint(['p', 'q'].map((name) => ({check: 'modernize-use-nullptr', changes: [['b.c', `${name} = 0`, `${name} = nullptr`]]})));
  history.at(95 * day + 40).push({'b.c': numbered(20, {2: 'p = nullptr;\n', 12: 'q = 0;\n'})});
  expect('applied', 40);
  expect('open');

  // Neither a copied marker, a reply nor another bot's comment is a suggestion.
  const copy = {...host.comments.at(-1), pull_request_url: host.comments[0].pull_request_url};
  host.comments.push({...copy, id: 1, user: {login: 'someone', type: 'User'}}, {...copy, id: 2, in_reply_to_id: 1},
                     {...copy, id: 3, body: '```suggestion\nx\n```'});

  const {total, tools, suggestions} = await history.json();
  assert.deepEqual(suggestions.map((one) => [one.pull_request, one.outcome, one.seconds]), expected);
  assert.deepEqual(total, {
    suggested: 11, applied: 3, applied_with_changes: 2, fixed_another_way: 2, ignored: 2, open: 1, unknown: 1,
    taken: 5 / 9, median_seconds: 30 * minute,
  });
  assert.equal(tools['clang-repair'].patterns['repair-relational'].median_seconds, (30 * minute + 5 * hour) / 2);
  assert.equal((await history.run()).out, `\
Tool and pattern         Suggested  Applied  With changes  Another way  Ignored  Open  Unknown  Taken  Median time
clang-repair                     9        2             2            2        2     0        1    50%          3 h
  repair-literal                 1        0             1            0        0     0        0   100%          3 d
  repair-relational              9        2             2            2        2     0        1    50%          3 h
clang-tidy                       2        1             0            0        0     1        0   100%         40 s
  modernize-use-nullptr          2        1             0            0        0     1        0   100%         40 s
All                             11        3             2            2        2     1        1    56%       30 min
`);
  host.comments[0].updated_at = new Date().toISOString();
  assert.deepEqual((await history.json(['--days=10'])).suggestions, suggestions.slice(-2));
});

test('tells what an edit owes to a suggestion', async (t) => {
  const guard = 'if (!p)\n  return 0;\n';
  // The old lines, the suggested ones, the later ones, and the outcome.
  const cases = [
    ['a(x);\n', 'a(y);\n', 'before();\na(y);\nafter();\n', 'applied'],
    ['a(x);\r\n', 'a(y);\r\n', 'a(y);\r\n', 'applied'],
    ['a(x);\n', 'a(y);\n', '    a( y );\n', 'applied_with_changes'],
    ['a(x);\n', 'a(y);\n', '    a( x );\n', 'open'],
    ['a(x);\n', 'a(y);\n', 'unrelated();\na(x);\n', 'open'],
    ['a(x);\n', 'a(y);\n', 'a(z);\n', 'fixed_another_way'],
    ['n > 5;\n', 'n >= 5;\n', 'n == 5;\n', 'fixed_another_way'],
    ['a(x + y * z);\n', 'a(w);\n', '', 'fixed_another_way'],
    ['use(p);\n', `${guard}use(p);\n`, `${guard}use(p);\n`, 'applied'],
    ['use(p);\n', `${guard}use(p);\n`, 'if (!p) {\n  return -1;\n}\nuse(p);\n', 'applied_with_changes'],
    ['use(p);\n', `${guard}use(p);\n`, 'log(q);\nuse(p);\n', 'open'],
    ['}\n}\n', '}\n}\n}\n', '}\n}\n}\n', 'applied'],
    ['free(p);\n', '', '', 'applied'],
    ['free(p);\n', '', 'release(q, 1);\n', 'fixed_another_way'],
    ['f(a,b);\n', 'f(a, b);\n', 'f(a, b);\n', 'applied'],
    ['f(a,b);\n', 'f(a, b);\n', 'f(a,\n  b);\n', 'applied_with_changes'],
    ['f(a,b);\n', 'f(a, b);\n', 'f(a,c);\n', 'fixed_another_way'],
  ];
  const text = (lines) => lines.includes('\r') ? `top\r\n${lines}end\r\n` : `top\n${lines}end\n`;
  const files = (column) => Object.fromEntries(cases.map((row, at) => [`${at}.c`, text(row[column])]));
  const history = (await new History().open(t)).pull(files(0));
  await history.lint(cases.map(([old, fresh], at) => ({changes: [[`${at}.c`, old, fresh]]})), ['--max-suggestions=99']);
  const {suggestions} = await history.push(files(2)).json();
  assert.deepEqual(Object.fromEntries(suggestions.map(({file, outcome}) => [file, outcome])),
                   Object.fromEntries(cases.map((row, at) => [`${at}.c`, row[3]])));
});

test('reads back any tool, check and text, from live and retired comments', async (t) => {
  let state = Number(process.env.SEED ?? 1);
  const below = (limit) => (state = state * 48271 % 0x7FFFFFFF) % limit;
  const pieces = ['*', '**: ', '`', '```', '\\', '<b', '&lt;', '@', '#1', '_', '](', ')', ' ', 'é', 'Part 1 of 2.', '-->'];
  const noise = () => `a${Array.from({length: below(7)}, () => pieces[below(pieces.length)]).join('')}z`;
  const history = await new History().open(t);
  const expected = [];
  for (let round = 0; round < 4; ++round) {
    const tool = noise(), names = Array.from({length: 8}, (_, at) => `${at}.c`);
    const fixes = names.map(() => ({check: noise(), text: `${noise()}\n\`\`\`\n**x**: y (\`z\`)\n`}));
    history.pull(Object.fromEntries(names.map((name) => [name, 'old\n'])));
    await history.lint(fixes.map(({check, text}, at) => ({check, message: noise(), changes: [[names[at], 'old\n', text]]})),
                       [`--tool-name=${tool}`]);
    history.push(Object.fromEntries(names.map((name, at) => [name, fixes[at].text])));
    if (round % 2)
      await history.lint([]);
    expected.push(...fixes.map(({check}) => [{[tool]: [check]}, 'applied']));
  }
  assert.deepEqual((await history.json()).suggestions.map(({tools, outcome}) => [tools, outcome]), expected);
});

test('an empty history, a retired comment with no record, and a token that may not read', async (t) => {
  const history = (await new History().open(t)).pull({'a.c': 'old\n'});
  assert.match((await history.run()).out, /^All( +0){7} +- +-$/m);
  await history.lint([{changes: [['a.c', 'old', 'new']]}]);
  history.host.comments[0].body = '**clang-repair**: this suggestion no longer applies as of 1234567.\n';
  const {total} = await history.json();
  assert.deepEqual([total.suggested, total.unknown, total.taken], [1, 1, null]);
  history.host.cue(/comments/, {status: 404});
  assert.match((await history.run([], 2)).err, /pull-requests: read/);
});
