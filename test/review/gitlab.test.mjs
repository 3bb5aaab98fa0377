// `suggest --to=gitlab`, over HTTP against a stand-in.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {GitLab} from './support/gitlab.mjs';
import {Repository, numbered} from './support/repository.mjs';

const added = {changes: [['src/a.c', 'bug', 'fixed']]};
const unchanged = {changes: [['src/a.c', 'line 12', 'twelve']]};
const twoParts = {changes: [['b.c', 'bug', 'one'], ['src/a.c', 'line 8', 'two']], message: 'in two parts'};
const far = {changes: [['src/a.c', 'line 30', 'thirty']], message: 'far away'};

/** The merge request also renames a file, and shifts its lines. */
async function project(t) {
  const repository = new Repository(t, {'old.c': numbered(40), 'b.c': 'x\n'}, {});
  repository.git('rm', '-q', 'old.c');
  repository.push({'src/a.c': numbered(40, {10: 'new\nbug\n'}), 'b.c': 'bug\n'});
  return {repository, host: await new GitLab(repository).start(t)};
}

const places = (host) => host.inline.filter((note) => !note.resolved)
                             .map(({position}) => [position.new_line, position.old_line]);

test('posts each fix once, and resolves the stale ones singly', async (t) => {
  const {repository, host} = await project(t);
  const fixes = repository.yaml([added, unchanged, twoParts, far]);
  await host.suggest([fixes]);
  await host.suggest([fixes]);
  assert.deepEqual(places(host), [[11, undefined], [13, 12], [1, undefined], [8, 8]]);
  assert.equal(host.general.length, 1);
  assert.match(host.general[0].body, /far away/);

  repository.push({});
  await host.suggest([repository.yaml([unchanged, far])]);
  assert.deepEqual(places(host), [[13, 12]]);
  assert.match(host.inline[0].body, /no longer applies/);
  assert.equal(host.discussions.length, 5);
});

test('goes on after a rejection, and leaves no part of that fix', async (t) => {
  const {repository, host} = await project(t);
  host.cue(/^POST .*discussions/, {status: 400, json: {message: 'line_code'}}, {skip: 1});
  await host.suggest([repository.yaml([twoParts, added])]);
  assert.deepEqual(places(host), [[11, undefined]]);
  assert.match(host.general[0].body, /in two parts.*\+one.*\+two/s);
});

test('a 429, and a 502 after posting, double nothing', async (t) => {
  const {repository, host} = await project(t);
  host.cue(/diffs/, {status: 429, headers: {'retry-after': 0}});
  host.cue(/^POST .*discussions/, {status: 502}, {acts: true});
  host.cue(/^POST .*discussions/, {status: 502});
  host.cue(/^POST .*notes/, {status: 502}, {acts: true});
  await host.suggest([repository.yaml([twoParts, far])]);
  assert.deepEqual([host.inline.length, host.general.length], [2, 1]);
});

test('a run that was cut short is made whole by the next', async (t) => {
  const {repository, host} = await project(t);
  const fixes = repository.yaml([twoParts]);
  host.cue(/^POST/, {status: 403}, {skip: 1});
  assert.match((await host.suggest([fixes], {status: 2})).err, /scope 'api'/);
  await host.suggest([fixes]);
  assert.deepEqual(places(host), [[1, undefined], [8, 8]]);
});

test('follows the pipeline: merged results, a branch, or overtaken', async (t) => {
  const {repository, host} = await project(t);
  const cwd = `${repository.top}/empty`;
  fs.mkdirSync(cwd);
  const fixes = repository.yaml([added]);
  const branch = {CI_MERGE_REQUEST_IID: '', CI_MERGE_REQUEST_PROJECT_ID: '', CI_PROJECT_ID: '1'};
  for (const [env, count] of [
    [{CI_COMMIT_SHA: 'merge', CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: repository.head}, 1],
    [{...branch, CI_OPEN_MERGE_REQUESTS: 'group/name!7,other/name!8'}, 1],
    [branch, 0],
    [{CI_COMMIT_SHA: repository.base}, 0],
  ]) {
    host.discussions = [];
    await host.suggest([fixes], {env, cwd});
    assert.equal(host.inline.length, count, JSON.stringify(env));
  }
});
