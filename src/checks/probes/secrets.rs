//! The variables that altered code must not see.

use std::{env, path::Path};

use crate::{
    base::{root::Root, secret, words::is_listed},
    mask::Masker,
};

/// They lead to what can sign in for the user.
const AGENTS: &str = "SSH_AUTH_SOCK GPG_AGENT_INFO GNUPGHOME GIT_ASKPASS SSH_ASKPASS DOCKER_CONFIG \
                      KUBECONFIG DBUS_SESSION_BUS_ADDRESS";

pub(super) fn variables(root: &Root) -> Vec<String> {
    let masker = Masker::of(root);
    let is_secret = |name: &str, value: &str| {
        is_listed(AGENTS, name)
            || secret::value::is_named_so(name)
            || masker.mask(value.as_bytes()).is_some()
            || Path::new(value).is_absolute() && secret::at(Path::new(value)).is_some()
    };
    let all = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
    all.filter(|(name, value)| is_secret(name, &value.to_string_lossy())).map(|it| it.0).collect()
}
