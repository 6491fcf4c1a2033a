//! Puts the backing type's messages in the view's terms.

use tf_core::Diagnostic;

use super::View;
use super::member::{Form, Member};

impl View {
    /// The diagnostic with the view's name and attributes in place of the backing type's.
    pub fn reword(&self, diagnostic: Diagnostic) -> Diagnostic {
        let line = |line: &str| match line.strip_prefix("Path: ") {
            Some(path) => format!("Path: {}", self.rename(path)),
            // The user's own text stays as it is.
            None if line.starts_with("Value: ") => line.to_owned(),
            None => {
                let pieces = line.split('`').enumerate();
                let renamed = pieces.map(|(index, piece)| match index % 2 {
                    0 => piece.replace(self.backing, self.name),
                    _ => self.rename(piece),
                });
                renamed.collect::<Vec<_>>().join("`")
            }
        };
        Diagnostic {
            summary: diagnostic.summary.replace(self.backing, self.name),
            detail: diagnostic.detail.split('\n').map(line).collect::<Vec<_>>().join("\n"),
            path: diagnostic.path.and_then(|path| self.anchor(&path)),
            ..diagnostic
        }
    }

    /// The view's spelling of a path such as `a.b[0].c`. Other text comes back as it is.
    fn rename(&self, path: &str) -> String {
        let mut members = None::<&[Member]>;
        let step = |step: &str| {
            let (name, index) = step.split_at(step.find('[').unwrap_or(step.len()));
            let member = match members {
                None => self.member_for(name),
                Some(members) => members.iter().find(|member| member.backing == Some(name)),
            };
            members = Some(member.map_or(&[][..], |member| member.form.members()));
            match member {
                Some(member) if matches!(member.form, Form::One(_)) => format!("{}[0]", member.name),
                Some(member) => format!("{}{index}", member.name),
                None => step.to_owned(),
            }
        };
        path.split('.').map(step).collect::<Vec<_>>().join(".")
    }
}
