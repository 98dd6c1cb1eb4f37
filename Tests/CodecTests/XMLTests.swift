import SquallCodecs
import SquallCore
import Testing

struct XMLTests {
    @Test func readsWhatADataDocumentMayHold() throws {
        let text: Bytes = """
            \u{feff}<?xml version="1.0"?><!-- c --><a x='1 &amp; 2' y = "&#x4e2d;">t&lt;<![CDATA[<&>]]><b/><n:c>&#65;</n:c ></a>

            """
        let wanted = XMLElement(
            "a", attributes: [.init("x", "1 & 2"), .init("y", "中")], text: "t<<&>",
            children: [XMLElement("b"), XMLElement("n:c", text: "A")])
        #expect(try XMLElement(parsing: text) == wanted)
    }

    @Test func anyTextStaysText() throws {
        let text: Bytes = "</a><b x=\"'\">&amp;\r\n\t]]>🚀"
        let element = XMLElement("a", attributes: [.init("x", text)], text: text)
        #expect(try XMLElement(parsing: element.encoded()) == element)
        #expect(try XMLElement(parsing: XMLElement("a", text: Bytes([0, 0xff])).encoded()).text == "\u{fffd}\u{fffd}")
    }

    @Test func lineEndsAndDeclaredEncodingsChangeNothing() throws {
        let saved = try XMLElement(parsing: "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<a>é\r\nb</a>\r\n")
        #expect(saved == XMLElement("a", text: "é\nb"))
    }

    @Test func elementsMayNestUpToTheLimit() throws {
        func nested(_ depth: Int) -> Bytes {
            Bytes(String(repeating: "<a>", count: depth - 1) + "<a/>" + String(repeating: "</a>", count: depth - 1))
        }
        #expect(try XMLElement(parsing: nested(120)).children.count == 1)
        for depth in [121, 100_000] {
            let error = #expect(throws: XMLError.self) { try XMLElement(parsing: nested(depth)) }
            #expect(error?.description == "nesting deeper than 120 at byte 360")
        }
    }

    @Test(arguments: [
        ("", "no '<'"), ("text", "no '<'"), (#"{"a": 1}"#, "no '<'"), ("<!-- c -->", "no '<'"),
        ("<a>", "an open element"), ("<a></b>", "the wrong end for <a>"),
        ("<a/><b/>", "something after the root element"), ("<a x=1/>", "an unexpected '1'"),
        ("<a x='1' x='2'/>", "a repeated attribute"), ("<a x='<'/>", "an unexpected '<'"),
        ("<a>&b;</a>", "an unknown entity"), ("<a>&</a>", "an unexpected '<'"),
        ("<a>&#0;</a>", "an unknown entity"), ("<a>&#x110000;</a>", "an unknown entity"),
        ("<1/>", "an unexpected '1'"), ("<a><!-- </a>", "an unfinished tag, comment or entity"),
        ("<a><![CDATA[</a>", "no ']]>'"), ("<a>\u{1}</a>", "a document with bytes that are no XML characters"),
        ("<\0a\0/\0>\0", "a document with bytes that are no XML characters"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>", "a document type"),
        ("<!DOCTYPE a SYSTEM 'a.dtd'><a/>", "a document type"),
        (" <?xml version='1.0'?><a/>", "XML or text declaration not at start of entity"),
    ])
    func refuses(text: String, reason: String) {
        let error = #expect(throws: XMLError.self) { try XMLElement(parsing: Bytes(text)) }
        #expect(error?.reason == reason)
    }
}
