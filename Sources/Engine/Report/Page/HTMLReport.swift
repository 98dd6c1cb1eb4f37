import CResources
import SquallCodecs
import SquallCore

/// A page: some JSON, with the script that draws it. It depends on nothing else.
package enum HTMLReport {
    /// For the JSON. With the script and the styles, a page then stays under 5 MB.
    package static var room: ByteCount { ByteCount(4_800_000) }

    /// index.html. Whatever does not fit in `room` is left to report.json.
    package static func encode(_ report: StoredReport, room: ByteCount = room) -> Bytes {
        var content = PageContent(report)
        while true {
            let element = element(holding: content.json, room: room)
            guard element.count > room.bytes, content.abridge() else { return page(with: element) }
        }
    }

    package static func encode(_ comparison: ComparisonPage) -> Bytes {
        page(with: element(holding: comparison.json, room: room))
    }

    /// The JSON stays plain where it fits, so that the page can be searched as text.
    private static func element(holding json: JSON, room: ByteCount) -> Bytes {
        let text = json.encoded()
        let plain: Bytes = #"<script type="application/json" id="report">\#(inert(text))</script>"#
        guard plain.count > room.bytes, let packed = Zlib.compressed(text) else { return plain }
        return #"<script type="application/zlib" id="report">\#(Crypto.base64(packed))</script>"#
    }

    private static func page(with content: Bytes) -> Bytes {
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
            <noscript>This page is drawn by a script. The same figures are in the files beside it.</noscript>
            \(content)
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
