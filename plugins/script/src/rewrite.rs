//! Adapts a script to the interpreter. That has no hook for imports, so each module in `modules/`
//! becomes a global object, and each import of one becomes an assignment.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Alias, Stmt};
use ruff_text_size::Ranged;
use std::ops::Range;

/// A module comes after those that it holds.
pub const SUPPLIED: [(&str, &str); 6] = [
    ("csv", include_str!("modules/csv.py")),
    ("hashlib", include_str!("modules/hashlib.py")),
    ("io", include_str!("modules/io.py")),
    ("os.path", include_str!("modules/path.py")),
    ("os", "path = _module_os_path\nsep = '/'\n"),
    ("statistics", include_str!("modules/statistics.py")),
];

/// Outside the interpreter, a value such as `d.keys()` or `(1,)` no longer prints as in Python.
const TO_TEXT: &str = "(lambda value: None if value is None else f'{value}')";

pub struct Rewritten {
    /// Defines the modules that the script imports.
    pub modules: String,
    /// Every line keeps its number.
    pub script: String,
}

pub fn rewrite(code: &str) -> Rewritten {
    // The interpreter reports a syntax error better.
    let parsed = ruff_python_parser::parse_module(code);
    let body = parsed.as_ref().map_or(&[][..], |parsed| &parsed.syntax().body[..]);
    let mut script = code.to_owned();
    if let Some(last @ Stmt::Expr(_)) = body.last() {
        let range: Range<usize> = last.range().into();
        script.replace_range(range.clone(), &format!("{TO_TEXT}(({}))", &code[range]));
    }
    let mut imports = Imports::default();
    imports.visit_body(body);
    for (range, statements) in imports.replacements.into_iter().rev() {
        let line_ends = "\n".repeat(code[range.clone()].matches('\n').count());
        script.replace_range(range, &format!("({line_ends}); {statements}"));
    }
    let used = SUPPLIED.iter().filter(|(name, _)| imports.packages.contains(&package(name)));
    Rewritten { modules: used.map(|(name, source)| define(name, source)).collect(), script }
}

#[derive(Default)]
struct Imports<'a> {
    packages: Vec<&'a str>,
    replacements: Vec<(Range<usize>, String)>,
}

impl<'a> StatementVisitor<'a> for Imports<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let before = self.packages.len();
        let statements: Vec<String> = match statement {
            Stmt::Import(import) => import.names.iter().map(|alias| self.import(alias)).collect(),
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |module| module.as_str());
                let is_star = import.names.iter().any(|alias| alias.name.as_str() == "*");
                let Some(object) = self.supply(module).filter(|_| !is_star) else { return };
                let assign = |Alias { name, asname, .. }: &Alias| {
                    format!("{} = {object}.{name}", asname.as_ref().unwrap_or(name))
                };
                import.names.iter().map(assign).collect()
            }
            _ => return walk_stmt(self, statement),
        };
        if self.packages.len() > before {
            self.replacements.push((statement.range().into(), statements.join("; ")));
        }
    }
}

impl<'a> Imports<'a> {
    fn import(&mut self, Alias { name, asname, .. }: &'a Alias) -> String {
        match (self.supply(name), asname) {
            (Some(object), Some(alias)) => format!("{alias} = {object}"),
            (Some(_), None) => format!("{} = {}", package(name), global(package(name))),
            (None, Some(alias)) => format!("import {name} as {alias}"),
            (None, None) => format!("import {name}"),
        }
    }

    /// The global that holds `module`, if it is one of ours.
    fn supply(&mut self, module: &'a str) -> Option<String> {
        SUPPLIED.iter().find(|(name, _)| *name == module)?;
        self.packages.push(package(module));
        Some(global(module))
    }
}

fn package(module: &str) -> &str {
    module.split_once('.').map_or(module, |(package, _)| package)
}

fn global(module: &str) -> String {
    format!("_module_{}", module.replace('.', "_"))
}

/// The source runs in a function, which keeps its names from the script's.
fn define(module: &str, source: &str) -> String {
    let global = global(module);
    let exports = public_names(source).map(|name| format!("made.{name} = {name}\n"));
    let body = format!(
        "{source}\nclass module: pass\nmade = module()\n{}return made",
        String::from_iter(exports)
    );
    format!("def {global}():\n    {}\n{global} = {global}()\n", body.replace('\n', "\n    "))
}

/// What a module defines at its top level.
pub fn public_names(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let defined = line.strip_prefix("def ").or(line.strip_prefix("class "));
        let name = defined.or(line.contains(" = ").then_some(line))?;
        let name = name.split(['(', ':', ' ']).next()?;
        name.starts_with(char::is_alphabetic).then_some(name)
    })
}
