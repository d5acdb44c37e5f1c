//! Version scripts and dynamic lists.

use super::Parser;
use crate::diagnostic::Result;
use crate::script::ast::{SymbolPattern, VersionNode};
use crate::script::cursor::Alphabet;
use crate::script::pattern::Pattern;

impl Parser<'_, '_> {
    /// Nodes, up to a `}` or the end.
    pub(super) fn version_nodes(&mut self) -> Result<Vec<VersionNode>> {
        let mut nodes = Vec::new();
        while !self.cursor.at_end() && !self.cursor.at("}") {
            nodes.push(self.version_node()?);
        }
        Ok(nodes)
    }

    pub(super) fn dynamic_list(&mut self) -> Result<Vec<SymbolPattern>> {
        let mut patterns = Vec::new();
        for node in self.version_nodes()? {
            if !node.name.is_empty() || !node.locals.is_empty() {
                return Err(node.location.error("a dynamic list has neither version names nor \"local:\""));
            }
            patterns.extend(node.globals);
        }
        Ok(patterns)
    }

    fn version_node(&mut self) -> Result<VersionNode> {
        let location = self.cursor.location();
        let name = if self.cursor.at("{") { Vec::new() } else { self.cursor.word(Alphabet::Version, "a version")? };
        let mut node = VersionNode { name, parents: Vec::new(), globals: Vec::new(), locals: Vec::new(), location };
        self.cursor.expect("{")?;
        self.version_body(&mut node)?;
        while !self.cursor.eat(";") {
            node.parents.push(self.cursor.word(Alphabet::Version, "';'")?);
        }
        Ok(node)
    }

    fn version_body(&mut self, node: &mut VersionNode) -> Result<()> {
        let mut is_local = false;
        // For each open brace, whether its names are C++.
        let mut languages = vec![false];
        while let Some(&is_cxx) = languages.last() {
            if self.cursor.eat("}") {
                languages.pop();
            } else if self.eat_label("global") {
                is_local = false;
            } else if self.eat_label("local") {
                is_local = true;
            } else if self.cursor.at("extern") && self.cursor.after("extern".len()).starts_with(b"\"") {
                self.cursor.expect("extern")?;
                languages.push(self.language()?);
            } else if !self.cursor.eat(";") {
                let compile = if self.cursor.at("\"") { Pattern::exact } else { Pattern::new };
                let pattern = compile(&self.cursor.word(Alphabet::Version, "a symbol or '}'")?);
                if is_local { &mut node.locals } else { &mut node.globals }.push(SymbolPattern { pattern, is_cxx });
                if !self.cursor.at("}") {
                    self.cursor.expect(";")?;
                }
            }
        }
        Ok(())
    }

    /// `local::f` is a C++ name, not a label.
    fn eat_label(&mut self, label: &str) -> bool {
        self.cursor.at(label) && !self.cursor.after(label.len()).starts_with(b"::") && self.cursor.eat_pair(label, ":")
    }

    /// `"C++" {`, as whether the language is C++.
    fn language(&mut self) -> Result<bool> {
        let is_cxx = self.cursor.eat("\"C++\"") || self.cursor.eat("\"c++\"");
        if !is_cxx && !self.cursor.eat("\"C\"") && !self.cursor.eat("\"c\"") {
            return Err(self.cursor.expected("the language \"C\" or \"C++\""));
        }
        self.cursor.expect("{").map(|()| is_cxx)
    }
}
