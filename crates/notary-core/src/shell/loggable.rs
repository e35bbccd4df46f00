//! A command line as a log may hold it: without the files that it carries, and without secrets.

use super::MAX_BYTES;
use crate::secrets;

/// Leaves out the bodies of here-documents and masks secrets. What is left still parses as the
/// line did. It needs no parser, so that it works on any line; in doubt it leaves out more.
pub fn loggable(line: &str) -> String {
    let (mut kept, mut awaited) = (String::new(), Vec::<String>::new());
    for text in line.split_inclusive('\n') {
        match awaited.first() {
            Some(marker) if ends_document(text, marker) => drop(awaited.remove(0)),
            Some(_) => continue,
            None if text.contains(['<', '@']) => awaited.extend(document_markers(text)),
            None => {}
        }
        // What is cut here was too long to parse, and still is.
        kept.extend(text.chars().take(MAX_BYTES + 1));
        if kept.len() > MAX_BYTES {
            break;
        }
    }
    secrets::masked(&without_printed_files(&kept)).into_owned()
}

/// `printf 'a\nb\n' > file` carries a file as a here-document does. One short line is left in,
/// since it is what tells the command from others.
fn without_printed_files(line: &str) -> String {
    const LONGEST_KEPT: usize = 60;

    let (mut kept, mut rest) = (String::new(), line);
    while let Some(opening) = rest.find(['\'', '"']) {
        let (before, quoted) = rest.split_at(opening);
        let (quote, inside) = quoted.split_at(1);
        let is_closing = |&(at, _): &(usize, &str)| quote == "'" || !inside[..at].ends_with('\\');
        let Some((closing, _)) = inside.match_indices(quote).find(is_closing) else { break };
        let (text, after) = (&inside[..closing], &inside[closing + 1..]);
        kept.push_str(before);
        let command =
            kept.rsplit([';', '&', '|', '\n', '(']).next().unwrap_or_default().trim_start();
        let prints = ["echo ", "printf "].iter().any(|it| command.starts_with(it))
            || command.contains("<<<");
        let destination = after.split([';', '&', '\n']).next().unwrap_or_default();
        let is_saved =
            command.contains('>') || destination.contains('>') || destination.contains("tee ");
        let lines = text.trim_end_matches("\\n").trim_end();
        let is_long = lines.len() > LONGEST_KEPT || lines.contains('\n') || lines.contains("\\n");
        kept.extend([quote, if prints && is_saved && is_long { "…" } else { text }, quote]);
        rest = after;
    }
    kept + rest
}

/// What [`loggable`] leaves out of a line, and the parser too.
pub struct HereDocument<'a> {
    /// The line of text that opens it.
    pub opening: &'a str,
    pub body: String,
}

pub fn here_documents(line: &str) -> Vec<HereDocument<'_>> {
    let (mut documents, mut lines) = (Vec::new(), line.split_inclusive('\n'));
    while let Some(opening) = lines.next() {
        for marker in document_markers(opening) {
            let body = lines.by_ref().take_while(|text| !ends_document(text, &marker)).collect();
            documents.push(HereDocument { opening, body });
        }
    }
    documents
}

/// The words that will end the documents which this line opens.
fn document_markers(line: &str) -> Vec<String> {
    let mut markers = Vec::new();
    for rest in line.replace("<<<", "").split("<<").skip(1) {
        let rest = rest.trim_start_matches(['-', ' ', '\t', '\'', '"', '\\']);
        let marker = rest.split(|c: char| c.is_whitespace() || "'\";&|<>()".contains(c)).next();
        markers.extend(marker.filter(|it| !it.is_empty()).map(str::to_owned));
    }
    // PowerShell's here-strings.
    for (opening, closing) in [("@'", "'@"), ("@\"", "\"@")] {
        markers.extend(line.trim_end().ends_with(opening).then(|| closing.to_owned()));
    }
    markers
}

fn ends_document(line: &str, marker: &str) -> bool {
    let rest = line.trim_start_matches('\t').strip_prefix(marker);
    rest.is_some_and(|rest| {
        marker.ends_with('@') || rest.trim_end().is_empty() || rest.starts_with(')')
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_files_content_is_left_out() {
        for (line, expected) in [
            ("cat > a <<EOF\nx\nEOF x\nEOF\nnpm test", "cat > a <<EOF\nEOF\nnpm test"),
            (
                "cat <<-'A' <<\"B\" > a\r\nx\r\n\tA\r\ny\r\nB\r\n",
                "cat <<-'A' <<\"B\" > a\r\n\tA\r\nB\r\n",
            ),
            ("git commit -m \"$(cat <<EOF\nx\nEOF)\"", "git commit -m \"$(cat <<EOF\nEOF)\""),
            ("cat > a <<EOF\nnever closed", "cat > a <<EOF\n"),
            ("@'\nx\n'@ | Set-Content a", "@'\n'@ | Set-Content a"),
            ("printf 'a\\nb\\n' > a; echo \"c\nd\" | tee b", "printf '…' > a; echo \"…\" | tee b"),
            ("cat > a <<< 'b\nc'; echo 'd\\n' > e", "cat > a <<< '…'; echo 'd\\n' > e"),
            ("grep x <<< y\nAPI_KEY=abcdef make", "grep x <<< y\nAPI_KEY=[secret] make"),
        ] {
            assert_eq!(super::loggable(line), expected);
        }
    }
}
