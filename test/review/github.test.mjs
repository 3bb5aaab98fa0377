// `suggest --to=github`, over HTTP against a stand-in.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {GitHub} from './support/github.mjs';
import {Repository, numbered, program} from './support/repository.mjs';
import {token} from './support/server.mjs';

const files = ['a.c', 'b.c', 'c.c', 'dir/d é.c'];
const each = (text) => Object.fromEntries(files.map((file) => [file, text]));
const finding = (file) => ({changes: [[file, 'bug', 'fixed']], message: `fix ${file}`});
const far = {changes: [['a.c', 'line 1\n', 'first\n']], message: 'far away'};
const posts = /^POST/;

async function project(t) {
  const repository = new Repository(t, each(numbered(20)), each(numbered(20, {10: 'bug\n'})));
  repository.git('config', 'core.quotePath', 'false');
  const host = await new GitHub(repository).start(t);
  return {repository, host, fixes: repository.yaml([...files.map(finding), far])};
}

const live = (host) => host.comments.filter(({body}) => body.includes('```suggestion'))
                           .map(({path, line}) => `${path}:${line}`);
const allInline = files.map((file) => `${file}:10`);

test('posts one review, and nothing when run again', async (t) => {
  const {host, fixes} = await project(t);
  assert.equal((await host.suggest([fixes])).out, 'posted 5 fixes; 0 already shown; 0 retired\n');
  assert.deepEqual(live(host), allInline);
  assert.ok(host.comments[0].body.includes(`(${host.origin}/owner/name/actions/runs/99)`));
  assert.match(host.reviews[0].body, /far away/);
  await host.suggest([fixes]);
  assert.equal(host.count(/^(POST|PATCH)/), 1);
});

test('after a push, retires each stale suggestion and posts only what is new', async (t) => {
  const {repository, host, fixes} = await project(t);
  await host.suggest([fixes]);
  repository.push({'a.c': numbered(20, {9: 'moved\ndown\n', 10: 'bug\n'}), 'b.c': numbered(20, {10: 'fixed\n'})});
  host.comments[2].line = null;
  const fresh = {changes: [['b.c', 'line 11', 'eleven']]};
  const {out} = await host.suggest([repository.yaml([...[files[0], files[2], files[3]].map(finding), far, fresh])]);
  assert.equal(out, 'posted 2 fixes; 3 already shown; 2 retired\n');
  assert.deepEqual(live(host), ['a.c:10', `${files[3]}:10`, 'c.c:10', 'b.c:11']);
  assert.match(host.comments[1].body, /no longer applies/);
  assert.doesNotMatch(host.reviews[1].body, /far away/);

  await host.suggest([repository.write('../empty.diff', '')]);
  await host.suggest([repository.yaml([]), '--category=other']);
  assert.equal(live(host).length, 4);
  await host.suggest([repository.yaml([])]);
  assert.deepEqual(live(host), []);
  assert.equal(host.reviews.length, 2);
});

test('the report of a run that could not be made posts and retires nothing', async (t) => {
  const {repository, host} = await project(t);
  const report = repository.report([finding('a.c')]);
  await host.suggest([report]);
  assert.equal((await repository.run(program, ['-p', 'nowhere', `--report=${report}`])).status, 2);
  assert.match((await host.suggest([report])).err, /its run could not be made: .*nowhere/);
  assert.deepEqual(live(host), ['a.c:10']);
  assert.equal(host.count(/^(POST|PATCH)/), 1);
});

test("on Enterprise with a user's token, a copied marker silences nothing", async (t) => {
  const {host, fixes} = await project(t);
  host.enterprise = true;
  host.user = {login: 'someone-else', type: 'User'};
  await host.suggest([fixes]);
  host.user = {login: 'us', type: 'User'};
  await host.suggest([fixes]);
  await host.suggest([fixes]);
  assert.deepEqual(host.reviews.map(({user}) => user.login), ['someone-else', 'us']);
});

test('finds the pull request from each event, and needs no clone', async (t) => {
  const {repository, host, fixes} = await project(t);
  const report = repository.report([finding(files[3])]);
  const cwd = `${repository.top}/empty`;
  fs.mkdirSync(cwd);
  const head_sha = repository.head;
  const upstream = {number: 1, base: {repo: {id: 9}}};
  for (const event of [
    {workflow_run: {head_sha, pull_requests: [], head_repository: {id: 2}}},
    {workflow_run: {head_sha, pull_requests: [upstream, {number: 7, base: {repo: {id: 1}}}]}, repository: {id: 1}},
    {check_run: {head_sha, pull_requests: [{number: 7}]}},
  ]) {
    Object.assign(host, {event, comments: [], reviews: []});
    await host.suggest([report], {cwd});
    assert.deepEqual(live(host), [allInline[3]]);
  }
  // A `workflow_run` job checks out the default branch, whose offsets are not the tool's.
  repository.git('checkout', '-q', 'main');
  await host.suggest([fixes]);
  assert.deepEqual(live(host).slice(1), allInline);
});

test('posts nothing for a commit that is no longer the head', async (t) => {
  const {repository, host, fixes} = await project(t);
  host.event = {pull_request: {number: 7, head: {sha: repository.base}}};
  assert.match((await host.suggest([fixes])).err, /newer commit/);
  host.event = {workflow_run: {head_sha: repository.base, pull_requests: []}};
  assert.match((await host.suggest([fixes])).err, /no open pull request/);
  assert.equal(host.count(posts), 0);
});

test('takes the diff of a large file from the clone', async (t) => {
  const {host, fixes} = await project(t);
  host.withoutPatch = ['b.c'];
  await host.suggest([fixes]);
  assert.deepEqual(live(host), allInline);
});

test('a file whose diff is too large costs only its own suggestions', async (t) => {
  const {host, fixes} = await project(t);
  host.withoutPatch = host.tooLarge = ['b.c'];
  await host.suggest([fixes]);
  assert.deepEqual(live(host), allInline.filter((place) => place !== 'b.c:10'));
  assert.match(host.reviews[0].body, /^\+\+\+ b\/b\.c$/m);
});

test("leaves a user's own pending review alone", async (t) => {
  const {host, fixes} = await project(t);
  host.user = {login: 'us', type: 'User'};
  const draft = {id: 1, state: 'PENDING', body: 'a draft', user: host.user,
                 pull_request_url: `${host.origin}/repos/owner/name/pulls/7`};
  host.reviews.push(draft);
  assert.match((await host.suggest([fixes], {status: 2})).err, /has a pending review/);
  assert.deepEqual(host.reviews, [draft]);
});

test('a fix that two categories make is shown once', async (t) => {
  const {host, fixes} = await project(t);
  await host.suggest([fixes, '--category=gcc']);
  await host.suggest([fixes, '--category=clang']);
  assert.equal(host.count(/^(POST|PATCH)/), 1);
});

test('waits out rate limits, within bounds', async (t) => {
  const {host, fixes} = await project(t);
  const reset = (seconds) => ({'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.floor(Date.now() / 1000) + seconds});
  host.cue(/files/, {status: 403, headers: reset(3600)});
  assert.match((await host.suggest([fixes], {status: 2})).err, /limits the rate/);
  host.cue(/files/, {status: 429, headers: {'retry-after': 0}}, {times: 4});
  await host.suggest([fixes], {status: 2});
  assert.equal(host.count(/files/), 5);

  host.cue(/files/, {status: 403, headers: reset(0)});
  host.cue(posts, {status: 403, headers: {'retry-after': 2}});
  const started = Date.now();
  await host.suggest([fixes]);
  assert.ok(Date.now() - started >= 3000, 'it did not wait');
  assert.deepEqual(live(host), allInline);
});

for (const [name, status, acts] of [['a 502 after posting', 502, true], ['a lost answer', 0, true],
                                    ['a 502 before posting', 502, false]])
  test(`${name} leaves exactly one review`, async (t) => {
    const {host, fixes} = await project(t);
    host.cue(posts, {status}, {acts});
    await host.suggest([fixes]);
    assert.equal(host.reviews.length, 1);
    assert.equal(host.count(posts), acts ? 1 : 2);
  });

test('after a 422 every fix goes in the body', async (t) => {
  const {host, fixes} = await project(t);
  host.cue(posts, {status: 422, json: {message: 'Unprocessable', errors: ['Line could not be resolved']}});
  assert.match((await host.suggest([fixes])).err, /Line could not be resolved/);
  assert.deepEqual(host.comments, []);
  assert.equal(host.reviews[0].body.match(/^\+fixed$/gm).length, 4);
});

test('a read-only token gives annotations and a summary', async (t) => {
  const {repository, host, fixes} = await project(t);
  host.readOnly = true;
  for (const mayRead of [true, false]) {
    host.cue(/pulls\/7$/, {status: 403}, {times: mayRead ? 0 : 1});
    const {out, err} = await host.suggest([fixes]);
    assert.match(err, /pull-requests: write/);
    assert.equal(out.match(/^::warning file=/gm).length, 5);
    assert.equal(repository.read('../summary.md').match(/^\+(fixed|first)$/gm).length, 5);
  }
});

test('names what is wrong with the set-up, and never the token', async (t) => {
  const {host, fixes} = await project(t);
  const complaint = async (env) => (await host.suggest([fixes], {env, status: 2})).err;
  assert.match(await complaint({GITHUB_TOKEN: ''}), /set GITHUB_TOKEN/);
  assert.match(await complaint({GITHUB_TOKEN: 'expired'}), /401 Bad credentials; GITHUB_TOKEN is wrong/);
  assert.match(await complaint({GITHUB_EVENT_PATH: ''}), /--pull-request=N/);
  host.cue(/pulls/, {status: 400, json: {message: `saw ${token}`}});
  assert.match(await complaint({}), /saw \*\*\*/);
  host.cue(/pulls/, {status: 302, headers: {location: `${host.origin}/elsewhere`}});
  assert.match(await complaint({}), /no redirect is followed/);
  await host.suggest([fixes, '--pull-request=7'], {env: {GITHUB_EVENT_PATH: ''}});
  assert.deepEqual(live(host), allInline);
});
