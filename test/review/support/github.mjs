// A stand-in for GitHub. Each request must fit the published OpenAPI description, and each
// comment the rules for anchors.
import assert from 'node:assert/strict';
import {Server, token} from './server.mjs';
import {load} from './tools.mjs';

const ajv = new (load('ajv'))({nullable: true, unknownFormats: 'ignore', logger: false});

/** The description lets a request have any key, which would hide a misspelt one. */
function closed(schema) {
  if (schema.items)
    return {...schema, items: closed(schema.items)};
  if (!schema.properties)
    return schema;
  const properties = Object.entries(schema.properties).map(([key, value]) => [key, closed(value)]);
  return {...schema, additionalProperties: false, properties: Object.fromEntries(properties)};
}

function checkBody(operation, body) {
  const schema = closed(operation.requestBody.content['application/json'].schema);
  assert.ok(ajv.validate(schema, body), ajv.errorsText());
}

/** Throws where GitHub would answer 422. */
export function checkReview(repository, review) {
  const {paths} = load('./api.github.com.json');
  checkBody(paths['/repos/{owner}/{repo}/pulls/{pull_number}/reviews'].post, review);
  assert.equal(review.commit_id, repository.head);
  assert.equal(review.event, 'COMMENT');
  for (const {body} of [review, ...review.comments])
    assert.ok(body.length > 0 && body.length <= 65536, 'the body is empty or too long');
  const files = repository.changes();
  for (const {path, line, side, start_line: start, start_side: startSide} of review.comments) {
    const shown = files.find((file) => file.newPath === path)?.shown;
    assert.ok(shown?.has(line) && side === 'RIGHT', `${path}:${line} is not part of the diff`);
    if (start !== undefined)
      assert.ok(start < line && startSide === 'RIGHT' && shown.get(start)?.hunk === shown.get(line).hunk,
                `${path}:${start}-${line} is not within one hunk`);
  }
}

export class GitHub extends Server {
  name = 'github';
  rejection = 422;
  reviews = [];
  comments = [];
  user = {login: 'github-actions[bot]', type: 'Bot'};
  readOnly = false;
  /** Whether it is an Enterprise Server. */
  enterprise = false;
  /** Files whose diff is too large to send. */
  withoutPatch = [];
  /** By default, a `pull_request` event for the current head. */
  event = undefined;

  get prefix() { return this.enterprise ? '/api/v3' : ''; }

  environment() {
    const event = this.event ?? {pull_request: this.#pull()};
    return {
      GITHUB_API_URL: this.origin + this.prefix,
      GITHUB_SERVER_URL: this.origin,
      GITHUB_TOKEN: token,
      GITHUB_REPOSITORY: 'owner/name',
      GITHUB_RUN_ID: '99',
      GITHUB_EVENT_PATH: this.repository.write('../event.json', JSON.stringify(event)),
      GITHUB_STEP_SUMMARY: this.repository.write('../summary.md', ''),
    };
  }

  nextPageHeaders(url, page) {
    url.searchParams.set('page', page);
    return {link: `<${url}>; rel="next"`};
  }

  handle(request, url, body) {
    assert.ok(request.headers['user-agent'], 'a user agent is required');
    if (request.headers.authorization !== `Bearer ${token}`)
      return {status: 401, json: {message: 'Bad credentials'}};
    const denied = {status: 403, json: {message: 'Resource not accessible by integration'}};
    if (this.readOnly && request.method !== 'GET')
      return denied;

    const repo = '/repos/{owner}/{repo}', pull = `${repo}/pulls/{pull_number}`;
    const routes = {
      'GET /user': () => this.user.type === 'Bot' ? denied : {json: this.user},
      [`GET ${repo}/pulls`]: () => this.page(url, [...this.#otherPulls(), this.#pull()]),
      [`GET ${pull}`]: () => ({json: this.#pull()}),
      [`GET ${pull}/files`]: () => this.page(url, this.#files()),
      [`GET ${pull}/comments`]: () => this.page(url, this.comments),
      [`GET ${pull}/reviews`]: () => this.page(url, this.reviews),
      [`POST ${pull}/reviews`]: () => this.#addReview(body),
      [`PATCH ${repo}/pulls/comments/{comment_id}`]: (id) =>
          ({json: Object.assign(this.comments.find((comment) => comment.id === Number(id)), body)}),
      [`GET ${repo}/contents/{path}`]: (file) => {
        assert.equal(request.headers.accept, 'application/vnd.github.raw+json');
        return this.fileAt(url.searchParams.get('ref'), decodeURIComponent(file));
      },
    };
    for (const [route, serve] of Object.entries(routes)) {
      const [method, template] = route.split(' ');
      const pattern = template.replace('{owner}/{repo}', 'owner/name').replace('{pull_number}', '7')
                          .replace(/{.*}/, '(.+)');
      const match = url.pathname.match(`^${this.prefix}${pattern}$`);
      if (match && method === request.method) {
        this.#checkAgainstDescription(method, template, url, body);
        return serve(match[1]);
      }
    }
    return assert.fail('there is no such route');
  }

  #checkAgainstDescription(method, template, url, body) {
    const {paths, components} = load(this.enterprise ? './ghes-3.17.json' : './api.github.com.json');
    const operation = paths[template][method.toLowerCase()];
    const parameters = (operation.parameters ?? [])
        .map((one) => one.$ref ? components.parameters[one.$ref.split('/').pop()] : one);
    for (const [name, text] of url.searchParams) {
      const schema = parameters.find((one) => one.in === 'query' && one.name === name)?.schema;
      assert.ok(schema && ajv.validate(schema, schema.type === 'integer' ? Number(text) : text),
                `the parameter ${name}=${text} is not described`);
    }
    if (body)
      checkBody(operation, body);
  }

  #pull() {
    const {base, head} = this.repository;
    return {number: 7, state: 'open', base: {sha: base}, head: {sha: head, repo: {id: 2}}};
  }

  /** The last has the same commit, but in another fork. */
  #otherPulls() {
    return ['a', 'b', this.repository.head].map((sha, at) => ({number: at + 1, head: {sha, repo: {id: 3}}}));
  }

  #files() {
    return this.repository.changes().map(({newPath, patch}) => ({
      filename: newPath,
      patch: this.withoutPatch.includes(newPath) ? undefined : patch.replace(/\n$/, ''),
    }));
  }

  #addReview(review) {
    checkReview(this.repository, review);
    for (const comment of review.comments)
      this.comments.push({...comment, id: this.comments.length + 100, user: this.user});
    this.reviews.push({id: this.reviews.length + 1, body: review.body, user: this.user});
    return {json: this.reviews.at(-1)};
  }
}
