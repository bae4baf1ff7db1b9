//! Fuzzes YAML: the settings of a project or a stack, and the examples in a schema.

use pulumi_files::yaml;

pub const SEEDS: &[&str] = &[
    "name: web # Why.\nruntime: &r {name: rust, options: {bin: 'a b'}}\nother:\n  <<: *r\n  list:\n  - 007\n  - !!str 5\n  - [~, \"\\u00e9\"]\n  text: |\n    a\n",
];

pub const EXAMPLES: &[&str] = &[
    "config:\n  a: {type: 'List<String>', default: [b]}\nvariables:\n  c:\n    fn::join: [',', '${a}']\n  d: {e: [1.5, $$f]}\noutputs:\n  g: ${d.e[0]} ${pulumi.stack}\n",
    "resources:\n  a:\n    type: shop:stock:Shelf\n    properties: {size: 1}\n    options: {protect: true}\n",
];

#[rustfmt::skip]
pub const WORDS: &[&str] = &[
    "&a ", "*a", "<<: ", "? ", ": ", "- ", "\n  ", "\r\n", "\t", "[", "]", "{", "}", "\"", "'", "|", ">-", "---", "#", "!!str ", "é",
    "\u{85}", "${", "[\"", "\"]", "fn::invoke", "fn::select", "fn::secret", "function", "arguments", "return", "get", ".inf",
];

/// Checks that the copy that the sandbox gives the engine holds what the user's file does.
pub fn yaml(data: &[u8]) -> bool {
    let Ok(fields) = yaml::parse(&String::from_utf8_lossy(data)) else {
        return false;
    };
    let copy = yaml::write(&fields);
    assert_eq!(yaml::parse(&copy), Ok(fields), "{copy}");
    true
}

pub fn example(data: &[u8]) -> bool {
    let pcl = crate::examples::yaml::to_pcl(&String::from_utf8_lossy(data));
    pcl.is_some_and(|pcl| crate::pcl::convert(&pcl))
}
