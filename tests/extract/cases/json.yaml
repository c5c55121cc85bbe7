# JSON as people save it. The format is described in samples.yaml.

- {name: comments around JSON, page: "// saved [today]\n{\"n\":1} /* end */", rule: &n {each: "@", fields: {n: n}}, items: [{n: 1}]}
- {name: two byte order marks, page: "\ufeff{\"n\":1}", charset: utf-8-sig, rule: *n, items: [{n: 1}]}
- {name: comments between lines, page: "{\"n\":1}\n// more\n{\"n\":2}", rule: *n, items: &two [{n: 1}, {n: 2}]}
- {name: a final comma in the first line loses no others, page: "{\"n\":1,}\n{\"n\":2}", type: application/json, rule: *n, items: *two}
- {name: a final comma in a later line, page: "{\"n\":1}\n{\"n\":2,}", type: application/x-ndjson, rule: *n, items: *two}
- {name: code after a JavaScript object, page: "var p={n:1,f:function(){}};go(p)", type: text/javascript, rule: *n, items: [{n: 1}]}
- {name: a missing comma, page: '[{"n":1 "m":2}]', type: application/json, rule: *n, failure: "not valid JSON: Expecting ','"}
- {name: a missing comma between rows, page: '[{"n":1} {"n":2}]', type: application/json, rule: *n, failure: not valid JSON}
- {name: quotes that are not escaped, page: '{"n":"a "big" pan"}', type: application/json, rule: *n, failure: not valid JSON}
- {name: a decimal comma, page: '{"n":1,5}', type: application/json, rule: *n, failure: not valid JSON}
- {name: rows without their list, page: "{n:1},{n:2}", type: application/json, rule: *n, failure: not valid JSON}
