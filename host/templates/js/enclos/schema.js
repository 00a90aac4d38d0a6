// Types for arguments and results. Each gives a JSON Schema that every MCP client accepts, and
// tells the editor the type of the value.

/**
 * @template T
 * @typedef {{json: object, optional?: boolean, value?: [T]}} Type
 */
/** @typedef {Record<string, Type<unknown>>} Fields */
/**
 * @template {Fields} F
 * @typedef {{[K in keyof F]: F[K] extends Type<infer T> ? T : never}} Values
 */

/** @type {(description?: string) => Type<string>} */
export const string = (description) => ({ json: { type: "string", description } });

/** @type {(description?: string) => Type<number>} */
export const number = (description) => ({ json: { type: "number", description } });

/**
 * Its bounds are those within which a number is exact.
 * @type {(description?: string) => Type<number>}
 */
export const integer = (description) => ({
  json: {
    type: "integer",
    minimum: Number.MIN_SAFE_INTEGER,
    maximum: Number.MAX_SAFE_INTEGER,
    description,
  },
});

/** @type {(description?: string) => Type<boolean>} */
export const boolean = (description) => ({ json: { type: "boolean", description } });

/** @type {<T extends string>(values: T[], description?: string) => Type<T>} */
export const choice = (values, description) => ({
  json: { type: "string", enum: values, description },
});

/** @type {<T>(items: Type<T>, description?: string) => Type<T[]>} */
export const list = (items, description) => ({
  json: { type: "array", items: items.json, description },
});

/**
 * A field that may be left out.
 * @type {<T>(type: Type<T>) => Type<T | undefined>}
 */
export const optional = (type) => ({ json: type.json, optional: true });

/** @type {<T>(type: Type<T>) => Type<T | null>} */
export const nullable = (type) => ({
  json: { anyOf: [type.json, { type: "null" }] },
  optional: type.optional,
});

/** @type {<F extends Fields>(fields: F, description?: string) => Type<Values<F>>} */
export const object = (fields, description) => {
  const names = Object.keys(fields);
  const untyped = names.find((name) => !fields[name]?.json);
  if (untyped) throw new TypeError(`give ${untyped} a type, such as schema.string()`);
  return {
    json: {
      type: "object",
      properties: Object.fromEntries(names.map((name) => [name, fields[name].json])),
      required: names.filter((name) => !fields[name].optional),
      additionalProperties: false,
      description,
    },
  };
};
