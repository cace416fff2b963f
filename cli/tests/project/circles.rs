//! No modules of a crate import each other in a circle.
//!
//! A module counts with all that is below it, and may refer to its parent and its children. A name
//! counts for the module that defines it, whichever re-exports it. Unit tests do not count, and
//! paths inside a macro's arguments or behind a glob are not seen.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cargo_metadata::TargetKind;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, Meta, UseTree};

use crate::layout::METADATA;

type Names = Vec<String>;

#[derive(Default)]
struct Module {
    imports: BTreeMap<String, Names>,
    mentions: Vec<Names>,
}

/// By path from the crate's root.
type Modules = BTreeMap<Names, Module>;

struct Reader<'a> {
    modules: &'a mut Modules,
    /// The folder of the crate's root.
    folder: &'a Path,
    current: Names,
}

impl Reader<'_> {
    fn module(&mut self) -> &mut Module {
        self.modules.entry(self.current.clone()).or_default()
    }

    fn read(&mut self, file: &Path) {
        let text = fs::read_to_string(file).unwrap_or_else(|_| panic!("{}", file.display()));
        self.visit_file(&syn::parse_file(&text).unwrap());
    }

    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(path) => return self.import(&join(prefix, &path.ident), &path.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(prefix, it));
            }
            UseTree::Glob(_) => return self.module().mentions.push(prefix.to_vec()),
            UseTree::Name(it) => (&it.ident, &it.ident),
            UseTree::Rename(it) => (&it.ident, &it.rename),
        };
        let (module, path) = (self.module(), join(prefix, name));
        module.mentions.push(path.clone());
        if alias != "self" {
            module.imports.insert(alias.to_string(), path);
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.attrs.iter().any(is_test_only) {
            return;
        }
        self.current.push(item.ident.to_string());
        self.module();
        let stem = self.folder.join(self.current.join("/"));
        match item.content {
            Some(_) => visit::visit_item_mod(self, item),
            None if stem.with_extension("rs").exists() => self.read(&stem.with_extension("rs")),
            None => self.read(&stem.join("mod.rs")),
        }
        self.current.pop();
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        if !item.attrs.iter().any(is_test_only) {
            self.import(&[], &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|it| it.ident.to_string());
        self.module().mentions.push(names.collect());
        visit::visit_path(self, path);
    }
}

fn is_test_only(attribute: &Attribute) -> bool {
    matches!(&attribute.meta, Meta::List(it) if it.path.is_ident("cfg") && it.tokens.to_string() == "test")
}

fn join(prefix: &[String], name: impl ToString) -> Names {
    [prefix, &[name.to_string()]].concat()
}

/// The last module that `path` passes through, when it is read in `from`.
fn resolve(modules: &Modules, from: &[String], path: &[String]) -> Names {
    let Some((name, rest)) = path.split_first() else {
        return from.to_vec();
    };
    let child = join(from, name);
    match (name.as_str(), modules[from].imports.get(name)) {
        ("crate", _) => resolve(modules, &[], rest),
        ("self", _) => resolve(modules, from, rest),
        ("super", _) => resolve(modules, &from[..from.len() - 1], rest),
        _ if modules.contains_key(&child) => resolve(modules, &child, rest),
        // `use maud::maud` names another crate, not itself.
        (_, Some(import)) if import[0] != *name => resolve(modules, from, &[import, rest].concat()),
        _ => from.to_vec(),
    }
}

/// For each circle, the imports that make it.
fn circles(root: &Path) -> Vec<Vec<String>> {
    let mut modules = Modules::from([(Names::new(), Module::default())]);
    let mut reader = Reader {
        modules: &mut modules,
        folder: root.parent().unwrap(),
        current: Names::new(),
    };
    reader.read(root);

    let mut edges = Vec::new();
    for (from, module) in &modules {
        for path in &module.mentions {
            let to = resolve(&modules, from, path);
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                edges.push((from[..=fork].join("::"), to[..=fork].join("::")));
            }
        }
    }
    let graph = DiGraphMap::<_, ()>::from_edges(edges.iter().map(|(from, to)| (from, to)));
    let circles = tarjan_scc(&graph).into_iter().filter(|it| it.len() > 1);
    let describe = |circle: Vec<&String>| {
        let edges = graph.all_edges();
        let inside = edges.filter(|(from, to, _)| circle.contains(from) && circle.contains(to));
        inside
            .map(|(from, to, _)| format!("{from} -> {to}"))
            .collect()
    };
    circles.map(describe).collect()
}

#[test]
fn no_crate_has_an_import_circle() {
    let packages = METADATA.workspace_packages();
    let targets = packages.iter().flat_map(|package| &package.targets);
    let found: BTreeMap<_, _> = targets
        .filter(|target| target.is_kind(TargetKind::Lib) || target.is_kind(TargetKind::Bin))
        .map(|target| (&target.src_path, circles(target.src_path.as_std_path())))
        .filter(|(_, circles)| !circles.is_empty())
        .collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_behind_a_reexport() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("lib.rs");
    let with = |b: &str| {
        let a = "mod a { pub struct A; mod inner { fn f(_: super::A, _: crate::B) {} } }";
        fs::write(
            &root,
            format!("pub use {{a::A, b::B}}; {a} mod b {{ pub struct B; {b} }}"),
        )
        .unwrap();
        circles(&root)
    };
    assert!(with("").is_empty());
    assert_eq!(with("use crate::A;"), [["a -> b", "b -> a"]]);
}
