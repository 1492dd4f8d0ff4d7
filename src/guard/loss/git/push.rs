//! Pushes that rewrite or delete a branch that others have.

use super::subcommand;
use crate::{
    base::{
        git::Git,
        pattern,
        shell::{Form, Word},
        words::is_listed,
    },
    guard::loss::Step,
    state::Workspace,
};

const OPTIONS: &str = "force,f,force-with-lease force-if-includes delete,d dry-run,n mirror \
                       all,branches prune tags push-option,o= repo= receive-pack,exec=";

pub(crate) fn is_shared(space: &Workspace, git: Option<&Git>, branch: &str) -> bool {
    space.config.guard.shared_branches.iter().any(|glob| pattern::matches(glob, branch))
        || ["main", "master"].contains(&branch)
        || git.and_then(Git::default_branch).is_some_and(|it| it == branch)
}

impl Step<'_> {
    /// For a call that starts at `push`.
    pub(super) fn rewrite(self) -> Option<String> {
        let options = self.call.options(OPTIONS);
        if options.has("dry-run") {
            return None;
        }
        let forces = options.has("force") || options.has("delete");
        let mut refspecs = options.operands.get(1..).unwrap_or_default().to_vec();
        if refspecs.is_empty() && !options.has("tags") {
            refspecs.push(Word::literal("HEAD"));
        }
        refspecs.retain(|refspec| forces || refspec.text.starts_with(['+', ':']));
        let is_wholesale =
            options.has("mirror") || options.has("prune") || forces && options.has("all");
        let branch = if is_wholesale {
            "every branch of the remote".to_owned()
        } else {
            refspecs.into_iter().find_map(|refspec| self.shared_target(refspec))?
        };
        Some(format!(
            "this would rewrite or delete {branch}. Push to a branch of your own, or add a commit \
             that reverts."
        ))
    }

    fn shared_target(self, refspec: Word) -> Option<String> {
        let unknown = || Some("a branch that may be shared".to_owned());
        let git = Git::enclosing(&self.call.cwd);
        // As in `$(git branch --show-current)`, which an earlier call may change.
        let may_change = refspec.form == Form::Unknown && self.switched_to().is_some();
        let refspecs = self.spelt_out(&[refspec]);
        if refspecs.is_empty() || may_change {
            return unknown();
        }
        refspecs.iter().find_map(|refspec| {
            let target = refspec.text.trim_start_matches('+').rsplit(':').next()?;
            let name = match target.trim_start_matches("refs/").trim_start_matches("heads/") {
                "HEAD" | "@" => self.switched_to().or_else(|| git.as_ref()?.branch()),
                name => Some(name.to_owned()),
            };
            match name.filter(|name| !name.contains(['*', '$']) && name != "-") {
                Some(name) => is_shared(self.guard.space, git.as_ref(), &name)
                    .then(|| format!("the shared branch {name}")),
                None => unknown(),
            }
        })
    }

    /// The branch that an earlier call checks out. One that may fail counts only if it is shared.
    fn switched_to(self) -> Option<String> {
        self.earlier.iter().enumerate().rev().find_map(|(at, call)| {
            let call = subcommand(call).filter(|it| is_listed("checkout switch", it.program()))?;
            let options = call.options("create,b,B,c,C= force-create= orphan=");
            let named =
                ["create", "force-create", "orphan"].iter().find_map(|it| options.value(it));
            let lone = options.operands.first().filter(|it| {
                options.dashes.is_none()
                    && options.operands.len() == 1
                    && !call.cwd.join(&it.text).exists()
            });
            let name = &named.or(lone)?.text;
            let counts = self.call.needs.contains(&at) || is_shared(self.guard.space, None, name);
            counts.then(|| name.clone())
        })
    }
}
