/** What happens here instead of what Heat does. docs/compatibility.md gives the reason for each. */
export const DIFFERENCES = new Map<string, string | RegExp>([
  ['parameters/string-given-boolean', 'validate'],
  ['get_attr/path-from-other-attribute', '{"out": 2}'],
  ['extra-composition/group-type-from-attribute', '{"out": ["n-0", "n-1"]}'],
  ['extra-composition/group-null-unknown-property', '{"out": [1, 1]}'],
  [
    'extra-composition/group-all-attributes-beside-others',
    '{"out": [{"refs": ["id-0", "id-1"], "refs_map": {"0": "id-0", "1": "id-1"}, "removed_rsrc_list": []}, [1, 1]]}',
  ],
  ['extra-composition/cloud-config-same-value-twice', '{"out": "#cloud-config\\na:\\n- 1\\nb:\\n- 1\\n"}'],
  ['extra-composition/random-string-external', /^\{"out": \["(\w{32})", "\1"\]\}$/],
])
