// A real git repository with a pull request in it, and the program run on it.
import assert from 'node:assert/strict';
import {execFile, execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const program = path.resolve(process.env.CLANG_REPAIR ?? 'build/bin/clang-repair');

/** "line 1\n" to "line N\n", but for the lines that `changes` gives by number. */
export function numbered(count, changes = {}) {
  return Array.from({length: count}, (_, at) => changes[at + 1] ?? `line ${at + 1}\n`).join('');
}

export class Repository {
  /** Commits `base` on the branch main, then `head` on the branch topic. */
  constructor(test, base, head) {
    this.top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clang-repair-test')));
    test.after(() => fs.rmSync(this.top, {recursive: true}));
    this.dir = path.join(this.top, 'project');
    fs.mkdirSync(this.dir);
    // Nothing is inherited, so no test can learn of a real host, proxy or token.
    this.env = {PATH: process.env.PATH, HOME: this.top};
    this.git('init', '-q', '-b', 'main');
    this.base = this.commit(base);
    this.git('checkout', '-q', '-b', 'topic');
    this.push(head);
  }

  git(...args) {
    return execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@localhost', ...args],
                        {cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe'});
  }

  write(file, text) {
    const whole = path.resolve(this.dir, file);
    fs.mkdirSync(path.dirname(whole), {recursive: true});
    fs.writeFileSync(whole, text);
    return whole;
  }

  read(file) { return fs.readFileSync(path.resolve(this.dir, file), 'utf8'); }

  commit(files) {
    for (const [file, text] of Object.entries(files))
      this.write(file, text);
    this.git('add', '.');
    this.git('commit', '-q', '--allow-empty', '-m', 'change');
    return this.git('rev-parse', 'HEAD').trim();
  }

  push(files) { this.head = this.commit(files); }

  /** Moves main on, and checks out the trial merge, as CI does. */
  mergeWith(files) {
    this.git('checkout', '-q', 'main');
    this.commit(files);
    this.git('checkout', '-q', '--detach');
    this.git('merge', '-q', '--no-edit', this.head);
  }

  /** The pull request's files, each with its hunks' text and the lines that they show. */
  changes(head = this.head) {
    const parts = this.git('diff', `${this.base}...${head}`).split(/^diff --git /m).slice(1);
    return parts.map((part) => {
      const [, oldPath, newPath] = part.match(/^a\/(.*) b\/(.*)/);
      const patch = part.match(/^@@.*/ms)?.[0] ?? '';
      const shown = new Map();
      let hunk = 0, oldLine = 0, newLine = 0;
      for (const line of patch.split('\n')) {
        const header = line.match(/^@@ -(\d+).*? \+(\d+)/);
        if (header)
          [hunk, oldLine, newLine] = [hunk + 1, Number(header[1]), Number(header[2])];
        else if (line[0] === '-')
          ++oldLine;
        else if (line[0] === '+' || line[0] === ' ')
          shown.set(newLine++, {hunk, oldLine: line[0] === ' ' ? oldLine++ : undefined});
      }
      return {oldPath, newPath, patch, shown};
    });
  }

  /** Edits of the work tree, each given as [file, old text, new text]. */
  edits(changes) {
    return changes.map(([file, old, text]) => {
      const offset = fs.readFileSync(path.join(this.dir, file)).indexOf(old);
      assert.ok(offset >= 0, `${file} lacks ${old}`);
      return {file, offset, length: Buffer.byteLength(old), text};
    });
  }

  /** Writes fixes YAML. Each finding has `edits`, or `changes` to make them from. */
  yaml(findings, name = 'fixes.yaml') {
    const diagnostics = findings.map(({check, message, level, changes, edits}) => {
      edits ??= this.edits(changes);
      return {
        DiagnosticName: check ?? 'bugprone-example',
        Level: level ?? 'Warning',
        DiagnosticMessage: {
          Message: message ?? 'a finding',
          FilePath: edits[0].file,
          FileOffset: edits[0].offset,
          Replacements: edits.map((edit) => ({
            FilePath: edit.file, Offset: edit.offset, Length: edit.length, ReplacementText: edit.text,
          })),
        },
      };
    });
    return this.write(`../${name}`, JSON.stringify({MainSourceFile: '', Diagnostics: diagnostics}));
  }

  /** The unified diff that the changes would make. */
  diff(changes) {
    for (const [file, old, text] of changes)
      this.write(file, this.read(file).replace(old, () => text));
    const diff = this.git('diff');
    this.git('checkout', '-q', '.');
    return diff;
  }

  /** Writes a repair's report. Each fix has `changes`, and may set any other field. */
  report(fixes) {
    const files = new Set(fixes.flatMap((fix) => fix.changes.map(([file]) => file)));
    return this.write('../report.json', JSON.stringify({
      version: 1,
      status: 'fixed',
      tests: {total: 24, passing: 23, failing: ['Suite.Case']},
      fixes: fixes.map(({changes, ...rest}) => ({
        complete: true, validated: true, confidence: 'high', reason: 'nothing else passes',
        patterns: ['literal'], message: 'a repair', mends: ['Suite.Case'],
        edits: this.edits(changes), diff: this.diff(changes), ...rest,
      })),
      files: [...files].map((file) => ({
        file, sha256: createHash('sha256').update(this.read(file)).digest('hex'),
      })),
    }));
  }

  run(command, args, env = {}, cwd = this.dir) {
    return new Promise((resolve) => {
      execFile(command, args, {cwd, env: {...this.env, ...env}, maxBuffer: 1 << 26},
               (error, out, err) => resolve({status: error ? error.code ?? error.signal : 0, out, err}));
    });
  }

  /** Runs `suggest`, which must exit with `status`. */
  async suggest(args, {env, cwd, status = 0} = {}) {
    const ran = await this.run(program, ['suggest', ...args], env, cwd);
    assert.equal(ran.status, status, ran.err);
    return ran;
  }

  /** The create-review request that `--to=stdout` prints. */
  async review(args, options) {
    return JSON.parse((await this.suggest(['--since=main', ...args], options)).out);
  }
}
