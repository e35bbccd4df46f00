//! What the client's tools do to the disk, and how they report it.

use std::path::Path;
use std::process::Child;

use serde_json::{Value, json};

use super::{Call, Conversation};
use crate::{Mod, Tool};

/// The client keeps this many characters of a command's output.
const OUTPUT_LIMIT: usize = 30_000;
/// Of a failed command's, it keeps this many at each end.
const FAILURE_END: usize = 5_000;

/// Performs Read, Write, Edit or NotebookEdit, on UTF-8 text.
#[track_caller]
pub(super) fn file_tool(tool: &Tool) -> Value {
    match tool.name.as_str() {
        "Read" => {
            let path = tool.text("file_path");
            let content = fs_err::read_to_string(path).unwrap();
            json!({ "type": "text", "file": { "filePath": path, "content": content } })
        }
        "Write" => write(tool),
        "Edit" => edit(tool),
        "NotebookEdit" => edit_notebook(tool),
        name => panic!("the harness cannot perform {name}: do its work, and set `call.result`"),
    }
}

fn write(tool: &Tool) -> Value {
    let (path, content) = (Path::new(tool.text("file_path")), tool.text("content"));
    let original = fs_err::read(path).ok().map(|old| as_reported(&String::from_utf8_lossy(&old)));
    fs_err::create_dir_all(path.parent().unwrap()).unwrap();
    fs_err::write(path, content).unwrap();
    json!({
        "type": if original.is_some() { "update" } else { "create" },
        "filePath": path,
        "content": content,
        "originalFile": original,
        "userModified": false,
    })
}

#[track_caller]
fn edit(tool: &Tool) -> Value {
    let [path, old, new] = ["file_path", "old_string", "new_string"].map(|key| tool.text(key));
    let original = fs_err::read_to_string(path).unwrap();
    let everywhere = tool.input["replace_all"] == true;
    let line_end = if original.contains("\r\n") { "\r\n" } else { "\n" };
    let [from, to] = [old, new].map(|text| as_reported(text).replace('\n', line_end));
    assert!(original.contains(&from), "{path} does not hold {old:?}");
    let count = if everywhere { usize::MAX } else { 1 };
    fs_err::write(path, original.replacen(&from, &to, count)).unwrap();
    json!({
        "filePath": path,
        "oldString": old,
        "newString": new,
        "originalFile": as_reported(&original),
        "userModified": false,
        "replaceAll": everywhere,
    })
}

fn edit_notebook(tool: &Tool) -> Value {
    let [path, id, source] = ["notebook_path", "cell_id", "new_source"].map(|key| tool.text(key));
    let original = fs_err::read_to_string(path).unwrap();
    let mut notebook: Value = serde_json::from_str(&original).unwrap();
    let cells = notebook["cells"].as_array_mut().expect("a notebook has cells");
    let cell = cells.iter_mut().find(|cell| cell["id"] == id).expect("the cell exists");
    let old_source = match std::mem::replace(&mut cell["source"], json!(source)) {
        Value::Array(lines) => json!(lines.iter().filter_map(Value::as_str).collect::<String>()),
        text => text,
    };
    let updated = format!("{notebook:#}");
    fs_err::write(path, &updated).unwrap();
    json!({
        "notebook_path": path,
        "cell_id": id,
        "edit_mode": "replace",
        "old_source": old_source,
        "new_source": source,
        "original_file": original,
        "updated_file": updated,
    })
}

fn as_reported(text: &str) -> String {
    text.replace("\r\n", "\n")
}

impl Conversation {
    pub(super) fn run_shell(&mut self, call: &mut Call) -> Result<Value, String> {
        let command = call.tool.text("command");
        let output_file = self.sandbox.temp_dir().join(format!("{}.output", call.id));
        let cwd_file = output_file.with_extension("cwd");
        let code = exit_code(self.spawn_shell(command, &output_file, &cwd_file));
        if let Ok(cwd) = fs_err::read_to_string(cwd_file) {
            self.cwd = cwd.trim_end_matches('\n').into();
        }
        call.exit_code = Some(code);
        call.output = String::from_utf8_lossy(&self.sandbox.read_bytes(&output_file)).into_owned();

        let kept: Vec<char> = call.output.trim_end().chars().take(OUTPUT_LIMIT).collect();
        let mut response = shell_response(&String::from_iter(&kept));
        if kept.len() == OUTPUT_LIMIT {
            response["persistedOutputPath"] = json!(output_file);
        }
        match (code, meaning_of_exit_1(command)) {
            (0, _) => {}
            (1, Some(meaning)) => response["returnCodeInterpretation"] = json!(meaning),
            _ => return Err(format!("Exit code {code}\n{}", ends_of(&kept)).trim_end().to_owned()),
        }
        Ok(response)
    }

    /// If the command succeeds, the folder that it ended in is written to `cwd_file`.
    pub(super) fn spawn_shell(&self, command: &str, output: &Path, cwd_file: &Path) -> Child {
        let output = fs_err::File::create(output).unwrap().into_file();
        let preludes = Mod::ALL.map(|each| fs_err::read_to_string(self.prelude_file(each)));
        let prelude: String = preludes.into_iter().flatten().collect();
        let [command, cwd_file] = [command, cwd_file.to_str().unwrap()]
            .map(|text| format!("'{}'", text.replace('\'', r#"'"'"'"#)));
        let profile = &self.profile;
        self.sandbox
            .command(&self.shell)
            .args([
                "-c",
                &format!("{profile} && {prelude}: && eval {command} && pwd -P >|{cwd_file}"),
            ])
            .current_dir(&self.cwd)
            .stdin(std::process::Stdio::null())
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap()
    }
}

pub(super) fn exit_code(mut shell: Child) -> i32 {
    const KILLED: i32 = 137;
    shell.wait().unwrap().code().unwrap_or(KILLED)
}

pub(super) fn shell_response(stdout: &str) -> Value {
    json!({ "stdout": stdout, "stderr": "", "interrupted": false, "isImage": false })
}

/// The client counts exit 1 as a success if the line ends in one of these programs.
fn meaning_of_exit_1(command: &str) -> Option<&'static str> {
    let last = command.rsplit(['|', ';', '\n']).next()?.rsplit("&&").next()?;
    match last.split_whitespace().next()? {
        "grep" | "rg" => Some("No matches found"),
        "diff" => Some("Files differ"),
        "test" | "[" => Some("Condition is false"),
        _ => None,
    }
}

fn ends_of(output: &[char]) -> String {
    let cut = output.len().saturating_sub(2 * FAILURE_END);
    if cut == 0 {
        return String::from_iter(output);
    }
    let [head, tail] =
        [&output[..FAILURE_END], &output[FAILURE_END + cut..]].map(String::from_iter);
    format!("{head}\n\n... [{cut} characters truncated] ...\n\n{tail}")
}
