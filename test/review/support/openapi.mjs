// GitHub's published descriptions of its API and its webhooks.
import assert from 'node:assert/strict';
import {load} from './tools.mjs';

const Ajv = load('ajv');
const placeholders = {'uri': 'http://localhost/', 'date-time': '2020-01-01T00:00:00Z', 'email': 't@localhost.test'};

export class Description {
  static #loaded = {};
  #ajv = new Ajv({nullable: true, unknownFormats: 'ignore', logger: false, validateSchema: false, inlineRefs: false});
  #validators = new Map();

  static of(file) { return Description.#loaded[file] ??= new Description(load(`./${file}`)); }

  constructor(document) {
    this.document = document;
    this.#ajv.addSchema({components: {schemas: document.components.schemas}}, 'description');
  }

  resolve(node) {
    return node.$ref ? this.resolve(node.$ref.split('/').slice(1).reduce((at, key) => at[key], this.document)) : node;
  }

  /** The value with each required field that it lacks. It must fit, and have no key that is not described. */
  complete(schema, value) {
    const whole = this.#filled(schema, value);
    this.check(schema, whole);
    return whole;
  }

  check(schema, value) {
    if (!this.#validators.has(schema))
      this.#validators.set(schema, this.#ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"description#/'))));
    const validate = this.#validators.get(schema);
    assert.ok(validate(value), this.#ajv.errorsText(validate.errors));
    // The description lets an object have any key, which would hide a misspelt one.
    this.#filled(schema, value);
  }

  checkRequest(operation, url, body) {
    const parameters = (operation.parameters ?? []).map((one) => this.resolve(one));
    for (const [name, text] of url.searchParams) {
      const schema = parameters.find((one) => one.in === 'query' && one.name === name)?.schema;
      assert.ok(schema, `the parameter ${name} is not described`);
      this.check(schema, schema.type === 'integer' ? Number(text) : text);
    }
    if (body)
      this.check(operation.requestBody.content['application/json'].schema, body);
  }

  #filled(node, value) {
    const schema = this.resolve(node);
    const types = [schema.type].flat();
    const nullable = (schema.nullable || types.includes('null')) && !schema.enum && !schema.oneOf;
    if (value === null || (value === undefined && nullable))
      return null;
    const alternative = (schema.anyOf ?? schema.oneOf ?? schema.allOf)?.find((one) => one.type !== 'null');
    if (alternative && !schema.properties)
      return this.#filled(alternative, value);
    if (types.includes('array'))
      return (value ?? []).map((item) => this.#filled(schema.items, item));
    if (!schema.properties)
      return value ?? schema.enum?.[0] ??
          {string: placeholders[schema.format] ?? '', integer: 1, number: 1, boolean: false, object: {}}[types[0]];
    const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
    return Object.fromEntries([...schema.required ?? [], ...given].map((key) => {
      assert.ok(schema.properties[key] || !given.includes(key), `the field ${key} is not described`);
      return [key, this.#filled(schema.properties[key] ?? {type: 'string'}, value?.[key])];
    }));
  }
}
