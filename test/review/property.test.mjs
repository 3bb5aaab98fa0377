// On random files, pull requests and fixes: accepting the suggestions gives exactly the patched
// file, and so does the diff of any fix that is not inline.
import assert from 'node:assert/strict';
import test from 'node:test';
import {GitHub} from './support/github.mjs';
import {GitLab} from './support/gitlab.mjs';
import {accept, gitHubSuggestion, suggestionOf} from './support/markdown.mjs';
import {Repository} from './support/repository.mjs';

const fileCount = Number(process.env.FILES ?? 120);
let state = Number(process.env.SEED ?? 1);
const below = (limit) => (state = state * 48271 % 2147483647) % limit;

const words = ['', '', '}', 'x;', '```', '````c', '`a`', '~~~', '\ty', '  z ', 'é😀', '<!-- -->', '@me'];
const randomLines = (count) =>
    Array.from({length: count}, () => below(2) ? words[below(words.length)] : `v${below(1000)}`);

function randomCase(index) {
  const end = below(3) ? '\n' : '\r\n', closed = below(3) > 0;
  const text = (lines) => lines.join(end) + (closed && lines.length ? end : '');
  const mutated = (lines, places) => {
    const copy = [...lines];
    for (const place of [...places].sort((a, b) => b - a))
      copy.splice(Math.max(0, place), below(3), ...randomLines(below(3)));
    return copy;
  };
  const base = randomLines(2 + below(30));
  const places = Array.from({length: 1 + below(3)}, () => [0, base.length, below(base.length)][Math.min(below(5), 2)]);
  const head = mutated(base, places);
  const fixed = mutated(head, places.map((place) => place - 2 + below(5)));
  return {file: `d/f${index}.c`, base: text(base), head: text(head), fixed: text(fixed)};
}

const cases = Array.from({length: fileCount}, (_, index) => randomCase(index))
                  .filter(({base, head, fixed}) => head !== fixed && head !== base && head.includes('\n'));

function project(t) {
  const side = (name) => Object.fromEntries(cases.map((one) => [one.file, one[name]]));
  const repository = new Repository(t, side('base'), side('head'));
  const fixes = repository.yaml(cases.map(({file, head, fixed}) =>
      ({edits: [{file, offset: 0, length: Buffer.byteLength(head), text: fixed}]})));
  return {repository, args: [fixes, '--max-suggestions=9999']};
}

function check(t, repository, suggestionsFor, body) {
  // CommonMark drops the CRs that `git apply` needs, so the fences are found by hand.
  const diffs = [...body.matchAll(/^(`{3,})diff\n(.*?\n)\1\n/gms)].map((match) => match[2]);
  repository.git('apply', '--allow-empty', repository.write('../body.diff', diffs.join('')));
  const inline = cases.filter(({file}) => suggestionsFor(file).length > 0);
  for (const one of cases) {
    const whole = inline.includes(one);
    assert.equal(repository.read(one.file), whole ? one.head : one.fixed, JSON.stringify(one));
    if (whole)
      assert.equal(accept(one.head, suggestionsFor(one.file)), one.fixed, JSON.stringify(one));
  }
  t.diagnostic(`${inline.length} of ${cases.length} fixes are inline`);
  const lineCount = (text) => text.split('\n').length;
  for (const [kind, holds] of Object.entries({
    'CRLF': ({head}) => head.includes('\r\n'),
    'a fence': ({file}) => suggestionsFor(file).some(({lines}) => lines.includes('```')),
    'a deletion': ({file}) => suggestionsFor(file).some(({lines}) => lines.length === 0),
    'an insertion at the start': ({head, fixed}) => fixed.endsWith(head),
    'an open last line': ({file, head}) => suggestionsFor(file).some(({last}) => last === lineCount(head)),
    'several parts': ({file}) => suggestionsFor(file).length > 1,
  }))
    assert.ok(inline.some(holds), `no inline case has ${kind}`);
}

test('on GitHub', async (t) => {
  const {repository, args} = project(t);
  const host = await new GitHub(repository).start(t);
  host.pageSize = 100;
  await host.suggest(args);
  check(t, repository, (file) => host.comments.filter(({path}) => path === file).map(gitHubSuggestion),
        host.reviews[0].body);
});

test('on GitLab', async (t) => {
  const {repository, args} = project(t);
  const host = await new GitLab(repository).start(t);
  host.pageSize = 100;
  await host.suggest(args);
  check(t, repository,
        (file) => host.inline.filter(({position}) => position.new_path === file)
                      .map(({body, position}) => suggestionOf(body, position.new_line, position.new_line)),
        host.general[0].body);
});

test('as rdjson', async (t) => {
  const {repository, args} = project(t);
  const {diagnostics} = JSON.parse((await repository.suggest([...args, '--to=rdjson'])).out);
  check(t, repository,
        (file) => diagnostics.filter(({location}) => location.path === file)
                      .flatMap(({suggestions}) => suggestions ?? [])
                      .map(({range, text}) => ({
                        first: range.start.line,
                        last: range.end.line,
                        lines: text ? text.replaceAll('\r', '').split('\n') : [],
                      })),
        diagnostics.map(({message}) => `${message}\n`).join(''));
});
