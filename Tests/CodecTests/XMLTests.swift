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

    @Test(arguments: [
        "", "text", "<a>", "<a></b>", "<a/><b/>", "<a x=1/>", "<a x='1' x='2'/>", "<a x='<'/>", "<a>&b;</a>",
        "<a>&</a>",
        "<a>&#0;</a>", "<a>&#x110000;</a>", "<1/>", "<a><!-- </a>", "<a><![CDATA[</a>", "<a>\u{1}</a>",
        "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>", String(repeating: "<a>", count: 100_000),
    ])
    func refuses(text: String) { #expect(throws: XMLError.self) { try XMLElement(parsing: Bytes(text)) } }
}
