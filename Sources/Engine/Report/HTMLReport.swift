import CResources
import SquallCodecs
import SquallCore

/// index.html: the content of report.json, with the script that draws it. It depends on nothing else.
package enum HTMLReport {
    package static func encode(_ report: JSON) -> Bytes {
        let (script, styles) = (Bytes(String(cString: squall_page_script())), String(cString: squall_page_styles()))
        // The browser runs this one script and fetches nothing, whatever a name or a payload may hold.
        let policy: Bytes =
            "default-src 'none'; script-src 'sha256-\(Crypto.base64(Crypto.sha256(script)))'; style-src 'unsafe-inline'; img-src data:"
        return """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="\(policy)">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <link rel="icon" href="data:,">
            <title>Squall report</title>
            <style>\(styles)</style>
            <noscript>This page is drawn by a script. The same figures are in report.json, beside it.</noscript>
            <script type="application/json" id="report">\(inert(report.encoded()))</script>
            <script type="module">\(script)</script>
            </html>

            """
    }

    /// Only a `<` can end a script element, and JSON has one only within a string.
    private static func inert(_ json: Bytes) -> Bytes {
        var (output, rest) = (Bytes(), json)
        while let (before, after) = rest.split(at: "<") {
            output.append(before)
            output.append(#"\u003c"#)
            rest = after
        }
        output.append(rest)
        return output
    }
}
