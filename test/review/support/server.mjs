// What the stand-ins for GitHub and GitLab share: a loopback server that can misbehave on cue.
import assert from 'node:assert/strict';
import http from 'node:http';

export const token = 'secret-0123456789';

export class Server {
  /** "METHOD path" of each request so far. */
  log = [];
  /** Each rule that a request broke. A test ends by checking that there is none. */
  violations = [];
  /** Small, so that every list has several pages. */
  pageSize = 2;
  #cues = [];
  #gates = [];

  constructor(repository) { this.repository = repository; }

  async start(test) {
    const server = http.createServer(async (request, response) => {
      const chunks = [];
      for await (const chunk of request)
        chunks.push(chunk);
      const gate = this.#gates.findIndex(({pattern}) => pattern.test(`${request.method} ${request.url}`));
      if (gate >= 0)
        await new Promise(this.#gates.splice(gate, 1)[0].arrive);
      const {status = 200, headers, json, raw} = this.#answer(request, Buffer.concat(chunks));
      if (status === 0)
        request.socket.destroy();
      else
        response.writeHead(status, headers).end(raw ?? JSON.stringify(json ?? {}));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    test.after(() => server.close().closeAllConnections());
    this.origin = `http://127.0.0.1:${server.address().port}`;
    return this;
  }

  /**
   * Answers `times` matching requests with `answer`, after passing over `skip` of them. With
   * `acts`, the request takes effect all the same. Status 0 drops the connection.
   */
  cue(pattern, answer, {times = 1, skip = 0, acts = false} = {}) {
    this.#cues.push({pattern, answer, times, skip, acts});
  }

  /** Holds the next matching request back. Resolves, once it has come, to a function that lets it through. */
  hold(pattern) { return new Promise((arrive) => this.#gates.push({pattern, arrive})); }

  count(pattern) { return this.log.filter((line) => pattern.test(line)).length; }

  /** Runs `suggest` against this server. */
  async suggest(args, {env, ...options} = {}) {
    const ran = await this.repository.suggest(
        [`--to=${this.name}`, ...args], {env: {...this.environment(), ...env}, ...options});
    assert.deepEqual(this.violations, []);
    assert.ok(!(ran.out + ran.err).includes(token), 'the token reached the log');
    return ran;
  }

  page(url, items) {
    const page = Number(url.searchParams.get('page') ?? 1);
    const more = items.length > page * this.pageSize;
    return {
      json: items.slice((page - 1) * this.pageSize, page * this.pageSize),
      headers: more ? this.nextPageHeaders(url, page + 1) : {},
    };
  }

  fileAt(commit, file) {
    try {
      return {raw: this.repository.git('show', `${commit}:${file}`)};
    } catch {
      return {status: 404, json: {message: 'Not Found'}};
    }
  }

  #answer(request, bytes) {
    const url = new URL(request.url, this.origin);
    const line = `${request.method} ${url.pathname}`;
    this.log.push(line);
    const cue = this.#cues.find((one) => one.times > 0 && one.pattern.test(line) && one.skip-- <= 0);
    try {
      const body = bytes.length ? JSON.parse(bytes) : undefined;
      if (body)
        assert.equal(request.headers['content-type'], 'application/json');
      const answer = !cue || cue.acts ? this.handle(request, url, body) : undefined;
      if (!cue)
        return answer;
      --cue.times;
      return cue.answer;
    } catch (error) {
      this.violations.push(`${line}: ${error.message}`);
      return {status: this.rejection, json: {message: error.message}};
    }
  }
}
