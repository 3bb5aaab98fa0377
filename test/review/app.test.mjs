// `serve` and `suggest --from-run`, over HTTP against a stand-in.
import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import {once} from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import test from 'node:test';
import {GitHubWithApp, manifest} from './support/app.mjs';
import {gitHubSuggestion} from './support/markdown.mjs';
import {Description} from './support/openapi.mjs';
import {Repository, numbered, program} from './support/repository.mjs';
import {findProgram, sourceDir} from './support/tools.mjs';

const files = ['a.c', 'b.c', 'c.c'];
const each = (text) => Object.fromEntries(files.map((file) => [file, text]));
const change = (file) => [[file, 'bug', 'fixed']];
const MiB = 1 << 20;

async function project(t, base = {}) {
  const repository = new Repository(t, {...each(numbered(20)), ...base}, each(numbered(20, {10: 'bug\n'})));
  const host = await new GitHubWithApp(repository).start(t);
  const report = (...fixed) => repository.read(repository.report(fixed.map((file) => ({changes: change(file)}))));
  const yaml = (...fixed) => repository.read(repository.yaml(fixed.map((file) => ({changes: change(file)}))));
  // What the action uploads.
  const artifact = host.zip({
    'report.json': report('a.c'), 'fix.diff': repository.diff(change('a.c')), 'report.sarif': '{}', 'report.html': '',
  });
  return {repository, host, report, yaml, artifact};
}

const live = (host) => host.comments.filter(({body}) => body.includes('```suggestion')).map(({path}) => path).sort();

function assertOneReview(host) {
  assert.deepEqual(host.reviews.map(({state}) => state), ['COMMENTED']);
  assert.deepEqual(host.comments.map(gitHubSuggestion), [{first: 10, last: 10, lines: ['fixed']}]);
}

for (const enterprise of [false, true])
  test(`a fork's failed check becomes one review, repeated or after a restart (Enterprise: ${enterprise})`, async (t) => {
    const {host, artifact} = await project(t);
    host.enterprise = enterprise;
    const run = host.addRun({'clang-repair': artifact});
    const delivery = host.checkRun(run);
    const first = await host.serve();
    assert.equal(await first.deliver(delivery), 'done', first.log);
    assertOneReview(host);
    assert.ok(host.comments[0].body.includes(`(${run.html_url})`));
    assert.equal(await first.send(delivery), 202);
    await host.finish(first);

    const second = await host.serve();
    assert.equal(await second.deliver(delivery), 'done');
    assert.equal(await second.deliver(host.workflowRun(run)), 'done');
    await host.finish(second);
    assert.equal(host.store.count(/blob/), 4);
    assertOneReview(host);
  });

test('copies that get one delivery at once post one review', {concurrency: true}, async (t) => {
  /** Each copy is held at its request, and `release` says how they go on. */
  const race = (name, requests, release) => t.test(name, async (t) => {
    const {host, artifact} = await project(t);
    const delivery = host.workflowRun(host.addRun({artifact}));
    const copies = [];
    for (const request of requests) {
      const service = await host.serve();
      const held = host.hold(request);
      copies.push({service, outcome: service.deliver(delivery), proceed: await held});
    }
    await release(...copies, host);
    assert.deepEqual(await Promise.all(copies.map(({outcome}) => outcome)), ['done', 'done']);
    await host.finish(...copies.map(({service}) => service));
    assertOneReview(host);
  });
  const create = /^POST .*reviews$/, submit = /^POST .*events$/;
  await Promise.all([
    race('one posts between the plan and the post of the other', [create, create], async (a, b) => {
      a.proceed();
      await a.outcome;
      b.proceed();
    }),
    race('one meets the pending review of the other', [submit, create], async (a, b, host) => {
      const looking = host.hold(/^GET .*reviews/);
      b.proceed();
      const look = await looking;
      a.proceed();
      await a.outcome;
      look();
    }),
    race('one stalls with its review pending', [submit, create], async (a, b) => {
      b.proceed();
      await b.outcome;
      a.proceed();
    }),
  ]);
});

test('200 deliveries in a burst are answered at once, and each posted once', async (t) => {
  const {repository, host, artifact} = await project(t);
  const numbers = Array.from({length: 200}, (_, at) => 100 + at);
  const deliveries = numbers.map((number) => {
    host.pulls[number] = {head: repository.git('commit-tree', '-p', 'main', '-m', `${number}`, 'HEAD^{tree}').trim()};
    return host.workflowRun(host.addRun({artifact}, {number}));
  });
  const service = await host.serve(['--jobs=4']);
  const peak = () => fs.readFileSync(`/proc/${service.child.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1] / 1024;
  const idle = peak();
  // GitHub answers nothing until every delivery has its answer.
  const held = Array.from({length: 4}, () => host.hold(/access_tokens/));
  const started = performance.now();
  assert.deepEqual(await Promise.all(deliveries.map((one) => service.send(one))), numbers.map(() => 202));
  const answered = performance.now();
  const releases = await Promise.all(held);
  assert.equal(host.count(/access_tokens/), 0, 'more deliveries were under way than --jobs');
  releases.forEach((release) => release());

  for (const delivery of deliveries)
    assert.equal(await service.outcome(delivery), 'done', service.log);
  t.diagnostic(`answered in ${Math.round(answered - started)} ms, posted in ${Math.round(performance.now() - answered)} ms; ` +
               `the service's peak memory went from ${Math.round(idle)} to ${Math.round(peak())} MiB`);
  assert.ok(peak() - idle < 64);
  await host.finish(service);
  const pullsOf = (items) => items.map((item) => Number(path.basename(item.pull_request_url))).sort();
  assert.deepEqual(pullsOf(host.reviews.filter(({state}) => state === 'COMMENTED')), numbers);
  assert.deepEqual(pullsOf(host.comments), numbers);
});

test('what was answered is still posted after SIGTERM', async (t) => {
  const {host, artifact} = await project(t);
  const service = await host.serve();
  const held = host.hold(/access_tokens/);
  assert.equal(await service.send(host.workflowRun(host.addRun({artifact}))), 202);
  const proceed = await held;
  const finished = host.finish(service);
  while (await fetch(service.url).then(() => true, () => false));
  proceed();
  await finished;
  assertOneReview(host);
});

test('refuses what is unsigned, too large or malformed, and asks GitHub nothing', async (t) => {
  const {host, artifact} = await project(t);
  host.secret = "It's a Secret to Everybody";
  const service = await host.serve();
  const run = host.addRun({artifact});
  const {headers, body} = host.workflowRun(run);
  const signedAs = (signature) => ({headers: {...headers, 'X-Hub-Signature-256': signature}, body});
  const {installation, ...withoutInstallation} = JSON.parse(body);
  for (const [status, delivery] of [
    [401, {headers, body: body.replace('"failure"', '"success"')}],
    [401, signedAs('')],
    [401, signedAs(headers['X-Hub-Signature-256'].slice(0, -1))],
    [401, {body}],
    // The example in GitHub's documentation.
    [200, {body: 'Hello, World!', headers: {
      'X-GitHub-Event': 'ping',
      'X-Hub-Signature-256': 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17',
    }}],
    [400, host.signed('workflow_run', '['.repeat(MiB))],
    [400, host.signed('workflow_run', JSON.stringify(withoutInstallation))],
    [200, host.workflowRun(run, 'requested')],
    [200, host.checkRun(run, {conclusion: 'success'})],
    [200, host.checkRun(run, {app: {slug: 'another-ci'}})],
  ])
    assert.equal(await service.send(delivery), status, delivery.body.slice(0, 80));

  const large = http.request(service.url, {method: 'POST', headers: {'Content-Length': MiB + 1}});
  large.flushHeaders();
  assert.equal((await once(large, 'response'))[0].statusCode, 413);
  large.destroy();
  const chunked = http.request(service.url, {method: 'POST'});
  chunked.write(Buffer.alloc(MiB + 1));
  await once(chunked.on('error', () => {}).end(), 'error');

  assert.deepEqual([(await fetch(service.url)).status, (await fetch(`${service.url}other`)).status], [200, 404]);
  await host.finish(service);
  assert.deepEqual(host.log, ['GET /app']);
});

test('passes over artifacts that are too large, damaged, expired or hold no fixes', async (t) => {
  const {repository, host, report, yaml} = await project(t);
  const unwanted = {'report.json': report('c.c')};
  const corrupt = host.zip(unwanted);
  corrupt[100] ^= 1;
  const run = host.addRun({
    bomb: host.zip({...unwanted, 'large.diff': Buffer.alloc(17 * MiB)}),
    truncated: host.zip(unwanted).subarray(0, 200),
    corrupt,
    gone: undefined,
    shard: host.zip({'shard.json': JSON.stringify({...JSON.parse(report('c.c')), shard: 1, shards: 2})}),
    build: host.zip({
      'program': Buffer.alloc(17 * MiB), 'package.json': '{"version": 1}', 'ci.yml': 'on: push', 'notes.patch': 'prose',
      'broken.json': '{"fixes": ', 'old.diff': repository.diff(change('c.c')).replace('-bug', '-other'),
      'key.diff': '--- a/../app.pem\n+++ b/../app.pem\n@@ -1 +1 @@\n-a\n+b\n',
    }),
    tidy: host.zip(unwanted),
    'fix.diff': Buffer.from(repository.diff(change('b.c'))),
  });
  host.addArtifact(run, 'tidy', host.zip({'dir/é.yaml': yaml('a.c')}));
  host.addArtifact(run, 'expired', host.zip(unwanted), {expired: true});
  host.addArtifact(run, 'large', host.zip(unwanted), {size_in_bytes: 16 * MiB + 1});
  host.addArtifact(run, 'understated', host.zip({...unwanted, noise: crypto.randomBytes(16 * MiB)}), {size_in_bytes: 1});
  const service = await host.serve();
  assert.equal(await service.deliver(host.workflowRun(run)), 'done', service.log);
  await host.finish(service);
  assert.deepEqual(live(host), ['a.c', 'b.c']);
  assert.doesNotMatch(host.reviews[0].body, /```/);
  assert.deepEqual([...service.log.matchAll(/artifact '(\w+)'/g)].map(([, name]) => name).sort(),
                   ['bomb', 'corrupt', 'expired', 'gone', 'large', 'truncated', 'understated']);
});

test('each artifact of each workflow retires only its own suggestions', async (t) => {
  const {repository, host, yaml} = await project(t);
  const service = await host.serve();
  const deliver = async (workflow, artifacts) => {
    const zipped = Object.entries(artifacts).map(([name, text]) => [name, host.zip({'fixes.yaml': text})]);
    assert.equal(await service.deliver(host.workflowRun(host.addRun(Object.fromEntries(zipped), {workflow}))), 'done');
    return live(host);
  };
  assert.deepEqual(await deliver(1, {linux: yaml('a.c')}), ['a.c']);
  assert.deepEqual(await deliver(1, {arm: yaml('a.c', 'b.c'), linux: yaml('a.c')}), ['a.c', 'b.c']);
  assert.deepEqual(await deliver(2, {linux: yaml('c.c')}), files);
  assert.equal(host.comments.length, 3);
  repository.push({});
  assert.deepEqual(await deliver(1, {linux: ''}), ['b.c', 'c.c']);
  assert.deepEqual(await deliver(1, {}), ['b.c', 'c.c']);
  await host.finish(service);
});

test("takes its settings from the default branch, never from the fork's", async (t) => {
  const {repository, host, yaml} = await project(t, {'.clang-repair': 'Artifacts: tidy-*\n'});
  repository.push({'.clang-repair': 'Artifacts: other\n'});
  const run = host.addRun({'tidy-1': host.zip({'f.yaml': yaml('a.c')}), 'other': host.zip({'f.yaml': yaml('b.c')})});
  const service = await host.serve();
  assert.equal(await service.deliver(host.workflowRun(run)), 'done');
  await host.finish(service);
  assert.deepEqual(live(host), ['a.c']);
});

test('a delivery that fails can be sent again, and one that was overtaken posts nothing', async (t) => {
  const {repository, host, artifact} = await project(t);
  const overtaken = host.addRun({artifact});
  repository.push({});
  const run = host.addRun({artifact});
  const service = await host.serve();
  assert.equal(await service.deliver(host.workflowRun(overtaken)), 'done');
  host.permissions.pull_requests = 'read';
  assert.equal(await service.deliver(host.workflowRun(run)), 'failed');
  host.permissions.pull_requests = 'write';
  host.cue(/^POST .*reviews$/, {status: 403});
  assert.equal(await service.deliver(host.workflowRun(run)), 'failed');
  assert.deepEqual(host.reviews, []);

  host.cue(/access_tokens/, {status: 429, headers: {'retry-after': 0}});
  host.cue(/events/, {status: 502}, {acts: true});
  assert.equal(await service.deliver(host.workflowRun(run)), 'done');
  await host.finish(service);
  assertOneReview(host);
});

test('an artifact that takes too much memory costs only its own delivery', async (t) => {
  const {host, artifact} = await project(t);
  const greedy = host.zip({'fixes.yaml': `MainSourceFile: [${'a,'.repeat(7 * MiB)}a]`});
  const service = await host.serve();
  assert.equal(await service.deliver(host.workflowRun(host.addRun({greedy}))), 'failed', service.log);
  assert.equal(await service.deliver(host.workflowRun(host.addRun({artifact}))), 'done');
  await host.finish(service);
  assertOneReview(host);
});

test('a delivery that hangs is ended at the time limit', async (t) => {
  const {host, artifact} = await project(t);
  const service = await host.serve(['--time-limit=1']);
  host.hold(/artifacts/);
  assert.equal(await service.deliver(host.workflowRun(host.addRun({artifact}))), 'failed');
  await host.finish(service);
});

test('suggest --from-run refuses offsets that may be those of the trial merge', async (t) => {
  const {repository, host} = await project(t);
  repository.mergeWith({'a.c': numbered(20, {1: 'a longer first line\n'})});
  host.pulls[7].merge = repository.git('rev-parse', 'HEAD').trim();
  const fixes = repository.read(repository.yaml(['a.c', 'b.c'].map((file) => ({changes: change(file)}))));
  const run = host.addRun({tidy: host.zip({'fixes.yaml': fixes}), other: undefined});
  repository.git('checkout', '-q', 'main');
  const env = {GITHUB_REPOSITORY: '', GITHUB_EVENT_PATH: ''};
  await host.suggest([`--from-run=${run.id}`, '--repository=owner/name', '--artifacts=-other'], {env});
  assert.deepEqual(live(host), ['b.c']);
  assertOneReview(host);
  assert.equal(host.count(/zip$/), 1);
  assert.match((await host.suggest(['--from-run=5'], {status: 2})).err, /actions: read/);
});

test('names what is wrong with the set-up, and never a secret', async (t) => {
  const {repository, host} = await project(t);
  const otherKey = crypto.generateKeyPairSync('rsa', {modulusLength: 2048}).privateKey;
  const pem = (options) => otherKey.export({type: 'pkcs8', format: 'pem', ...options});
  const keyFile = 'GITHUB_APP_PRIVATE_KEY_FILE';
  for (const [cause, env, listen = '127.0.0.1:0'] of [
    ...Object.keys(host.appEnvironment()).map((name) => [`set ${name}`, {[name]: ''}]),
    [`set ${keyFile}`, {[keyFile]: pem()}],
    ['unencrypted', {[keyFile]: repository.write('../locked.pem', pem({cipher: 'aes-256-cbc', passphrase: 'x'}))}],
    ['401 Bad credentials', {[keyFile]: repository.write('../other.pem', pem())}],
    ['Address already in use', {}, new URL(host.origin).host],
  ]) {
    const {status, err} = await repository.run(program, ['serve', `--listen=${listen}`], {...host.appEnvironment(), ...env});
    assert.equal(status, 2);
    assert.ok(err.includes(cause) && !err.includes('-----'), err);
  }
});

test("the manifest's permissions are GitHub's, and systemd takes the unit", async (t) => {
  const description = Description.of('api.github.com.json');
  description.check(description.document.components.schemas['app-permissions'], manifest.default_permissions);
  const analyze = findProgram('systemd-analyze');
  await t.test('systemd-analyze', {skip: !analyze}, async (t) => {
    const unit = fs.readFileSync(path.join(sourceDir, 'docs/ci/clang-repair.service'), 'utf8');
    const repository = new Repository(t, {}, {'a.service': unit.replace('ExecStart=clang-repair', `ExecStart=${program}`)});
    const {status, err} = await repository.run(analyze, ['verify', './a.service']);
    assert.ok(status === 0 && !err.includes('a.service'), err);
  });
});
