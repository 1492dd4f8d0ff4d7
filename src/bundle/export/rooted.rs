//! A plugin whose paths start at a project's root, where no host fills in Claude's variables.

use std::path::Path;

use crate::{
    base::{RelPath, Result},
    bundle::{
        load::{Plugin, hooks::PLUGIN_ROOT},
        market::Build,
        tree::File,
    },
    host::Target,
};

pub(super) struct Rooted<'a> {
    build: &'a Build,
    /// Where the plugin's files are copied to, if it needs them and is not in the project.
    pub folder: RelPath,
    is_copied: bool,
    /// In the order of [`Target::ALL`]. Empty if the plugin uses no such variable.
    plugins: Vec<Plugin>,
}

impl<'a> Rooted<'a> {
    pub(super) fn new(build: &'a Build, into: &Path) -> Result<Self> {
        let folder =
            RelPath::known(&format!(".agents/plugin-files/{}", build.plugin().manifest.id));
        let says = |variable: &str| {
            let plugin = build.plugin();
            let mut documents = plugin
                .components()
                .map(|it| &it.document)
                .chain(plugin.rules().map(|it| &it.document));
            documents.any(|it| it.body().contains(variable))
                || plugin.servers.all.iter().any(|it| it.config.to_string().contains(variable))
        };
        let own_place = RelPath::between(into, &build.dir);
        let is_copied = own_place.is_none() && says(PLUGIN_ROOT);
        let root = format!("./{}", own_place.as_ref().unwrap_or(&folder));
        let plugins = if says(PLUGIN_ROOT) || says(PROJECT_DIR) {
            Target::ALL
                .iter()
                .map(|it| rooted(build.plugin_for(*it), root.trim_end_matches('/')))
                .collect::<Result<_>>()?
        } else {
            Vec::new()
        };
        Ok(Self { build, folder, is_copied, plugins })
    }

    pub(super) fn plugin_for(&self, target: Target) -> &Plugin {
        self.plugins.get(target as usize).unwrap_or_else(|| self.build.plugin_for(target))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (RelPath, File)> {
        let files = self.plugin_for(Target::Claude).source.files.iter();
        let needed = files.filter(|(path, _)| self.is_copied && !path.is_within(".claude-plugin"));
        needed.filter_map(|(path, file)| Some((self.folder.join(path)?, file.clone())))
    }
}

const PROJECT_DIR: &str = "${CLAUDE_PROJECT_DIR}";

fn rooted(plugin: &Plugin, root: &str) -> Result<Plugin> {
    let filled = |text: &str| text.replace(PLUGIN_ROOT, root).replace(PROJECT_DIR, ".");
    let mut source = plugin.source.clone();
    let mut manifest = plugin.manifest.clone();
    for (_, file) in source.files.iter_mut().filter(|(path, _)| plugin.parsed.contains(*path)) {
        *file = File::new(filled(&String::from_utf8_lossy(&file.bytes())), file.mode);
    }
    if let Ok(value) = serde_json::from_str(&filled(&manifest.json.value.to_string())) {
        manifest.json.value = value;
    }
    Plugin::parse(source, manifest)
}
