// Comments as a CommonMark parser reads them, and what accepting a suggestion does.
import assert from 'node:assert/strict';
import {load} from './tools.mjs';

const {Parser} = load('commonmark');

export function nodesOf(body) {
  const walker = new Parser().parse(body).walker();
  const nodes = [];
  for (let step = walker.next(); step; step = walker.next())
    if (step.entering)
      nodes.push(step.node);
  return nodes;
}

export function blocksOf(body, tag) {
  return nodesOf(body).filter((node) => node.type === 'code_block' && node.info?.startsWith(tag));
}

/** What a reader sees outside code. */
export function proseOf(body) {
  return nodesOf(body).filter((node) => node.type === 'text').map((node) => node.literal).join('');
}

/** The lines that a comment on lines `first` to `last` replaces, and its own lines. */
export function suggestionOf(body, first, last) {
  const blocks = blocksOf(body, 'suggestion');
  assert.equal(blocks.length, 1, body);
  const [, above = 0, below = 0] = blocks[0].info.match(/:-(\d+)\+(\d+)$/) ?? [];
  return {first: first - above, last: last + Number(below), lines: blocks[0].literal.split('\n').slice(0, -1)};
}

export function gitHubSuggestion({body, start_line: start, line}) {
  return suggestionOf(body, start ?? line, line);
}

/** The host keeps the file's line ends, and whether its last line has one. */
export function accept(text, suggestions) {
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const closed = text.endsWith(end);
  const lines = (closed ? text : text + end).split(end).slice(0, -1);
  let next = lines.length + 1;
  for (const {first, last, lines: fresh} of [...suggestions].sort((a, b) => b.first - a.first)) {
    assert.ok(first >= 1 && first <= last && last < next, 'suggestions overlap or leave the file');
    lines.splice(first - 1, last - first + 1, ...fresh);
    next = first;
  }
  return lines.join(end) + (closed && lines.length ? end : '');
}
