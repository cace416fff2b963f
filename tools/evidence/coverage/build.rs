//! Copies the specification into one file, with a probe at each branch of its state machines.
//!
//! The compiler's own coverage would see one branch in `require`, and not one for each refusal.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Item, ItemFn, Stmt, parse_quote};

/// The modules that decide nothing about a handshake: bytes, tables, primitives and records.
const UNMEASURED: [&str; 9] = [
    "alert",
    "base",
    "codec",
    "endpoint",
    "extension",
    "kdf",
    "key_schedule",
    "profile",
    "record",
];

fn main() -> Result<(), Box<dyn Error>> {
    let source = env::var("DEP_KEMTLS_SPEC_SOURCES")?;
    println!("cargo::rerun-if-changed={source}");
    let mut probes = Probes::default();
    let items = probes.load(Path::new(&source), Path::new("lib.rs"))?;
    let branches = &probes.branches;
    let code = quote! {
        #(#[allow(warnings, clippy::all)] #items)*
        pub const BRANCHES: &[&str] = &[#(#branches),*];
    };
    let copy = PathBuf::from(env::var("OUT_DIR")?).join("specification.rs");
    Ok(fs::write(copy, code.to_string())?)
}

#[derive(Default)]
struct Probes {
    /// `module::function: code -> outcome`, by number.
    branches: Vec<String>,
    module: String,
    function: String,
}

impl Probes {
    /// The items of a file, with its modules written out.
    fn load(&mut self, root: &Path, file: &Path) -> Result<Vec<Item>, Box<dyn Error>> {
        let mut items = syn::parse_file(&fs::read_to_string(root.join(file))?)?.items;
        let module = file.with_extension("").to_string_lossy().replace('/', "::");
        let is_measured = !UNMEASURED
            .iter()
            .any(|name| file.with_extension("").starts_with(name));
        for item in &mut items {
            match item {
                Item::Mod(inner) if inner.content.is_none() => {
                    let stem = file.with_file_name(inner.ident.to_string());
                    let plain = stem.with_extension("rs");
                    let file = if root.join(&plain).exists() {
                        plain
                    } else {
                        stem.join("mod.rs")
                    };
                    inner.content = Some((Default::default(), self.load(root, &file)?));
                }
                _ if is_measured => {
                    self.module = module.trim_end_matches("::mod").to_owned();
                    self.visit_item_mut(item);
                }
                _ => {}
            }
        }
        Ok(items)
    }

    /// Numbers a piece of code's outcomes, and returns the first number.
    fn add(&mut self, code: &impl ToTokens, outcomes: &[&str]) -> usize {
        let first = self.branches.len();
        let text = shortened(&code.span().source_text().unwrap_or_default());
        for outcome in outcomes {
            let name = format!("{}::{}: {text} -> {outcome}", self.module, self.function);
            let earlier = self
                .branches
                .iter()
                .filter(|it| it.starts_with(&name))
                .count();
            self.branches.push(match earlier {
                0 => name,
                _ => format!("{name} ({})", earlier + 1),
            });
        }
        first
    }

    /// Each operand of `&&` and `||` is a branch of its own.
    fn condition(&mut self, condition: &mut Expr) {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.condition(&mut both.left);
                self.condition(&mut both.right);
            }
            Expr::Paren(inner) => self.condition(&mut inner.expr),
            Expr::Block(inner) => {
                for statement in &mut inner.block.stmts {
                    match statement {
                        Stmt::Expr(value, None) => self.condition(value),
                        _ => self.visit_stmt_mut(statement),
                    }
                }
            }
            _ => {
                let number = self.add(condition, &["true", "false"]);
                self.visit_expr_mut(condition);
                *condition = parse_quote!(crate::probe::condition(#number, #condition));
            }
        }
    }

    fn fallible(&mut self, value: &mut Expr, named: &Expr) {
        let number = self.add(named, &["succeeds", "fails"]);
        self.visit_expr_mut(value);
        *value = parse_quote!(crate::probe::fallible(#number, #value));
    }
}

/// On one line. A long call keeps only its first argument.
fn shortened(code: &str) -> String {
    const LONG: usize = 48;
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.replace("( ", "(");
    let is_call = |start: &str| !start.starts_with('(') && start.matches('(').count() == 1;
    match line.split_once(", ") {
        Some((start, _)) if line.len() > LONG && is_call(start) => format!("{start}, ..)"),
        _ => line,
    }
}

fn calls(expression: &Expr, function: &str) -> bool {
    matches!(expression, Expr::Call(call) if call.func.to_token_stream().to_string() == function)
}

/// Whether it turns an absent value, or a KEM's error, into a refusal.
fn unwraps(expression: &Expr) -> bool {
    calls(expression, "present") || calls(expression, "valid")
}

/// A call goes by its function's name.
fn callee(expression: &Expr) -> Expr {
    match expression {
        Expr::Call(call) => (*call.func).clone(),
        Expr::MethodCall(syn::ExprMethodCall { method, .. }) => parse_quote!(#method),
        other => other.clone(),
    }
}

impl VisitMut for Probes {
    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        self.function = function.sig.ident.to_string();
        visit_mut::visit_item_fn_mut(self, function);
        if matches!(self.function.as_str(), "start" | "step") {
            let role = &self.module;
            function
                .block
                .stmts
                .insert(0, parse_quote!(crate::probe::enter(#role);));
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let (requires, unwraps) = (calls(expression, "require"), unwraps(expression));
        match expression {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.condition(expression);
            }
            Expr::Call(call) if requires => self.condition(&mut call.args[0]),
            Expr::Call(call) if unwraps => {
                let named = callee(&call.args[0]);
                self.fallible(&mut call.args[0], &named);
            }
            Expr::MethodCall(call) if call.method == "push_if" => {
                self.visit_expr_mut(&mut call.receiver);
                self.condition(&mut call.args[0]);
                self.visit_expr_mut(&mut call.args[1]);
            }
            // In the measured modules, each closure is the test of `all`, `find` or `keep`.
            Expr::Closure(test) => self.condition(&mut test.body),
            Expr::Try(tried) if !calls(&tried.expr, "require") && !self::unwraps(&tried.expr) => {
                let named = callee(&tried.expr);
                self.fallible(&mut tried.expr, &named);
            }
            Expr::If(choice) => {
                self.condition(&mut choice.cond);
                self.visit_block_mut(&mut choice.then_branch);
                if let Some((_, otherwise)) = &mut choice.else_branch {
                    self.visit_expr_mut(otherwise);
                }
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for arm in &mut choice.arms {
                    let number = self.add(&arm.pat, &["matches"]);
                    if let Some((_, guard)) = &mut arm.guard {
                        self.condition(guard);
                    }
                    self.visit_expr_mut(&mut arm.body);
                    let body = &arm.body;
                    *arm.body = parse_quote!({ crate::probe::take(#number); #body });
                }
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}
