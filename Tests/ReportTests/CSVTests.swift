import SquallCodecs
import SquallReport
import Testing

struct CSVTests {
    @Test(arguments: [
        ("plain", "plain"), ("=1+1", "'=1+1"), (" @SUM(A1)", "' @SUM(A1)"), ("-x", "'-x"), ("+x", "'+x"),
        ("a,b", #""a,b""#), ("a;=1", #""a;=1""#), (#"a"b"#, #""a""b""#), ("a\r\nb", "\"a\r\nb\""),
    ])
    func textStaysText(text: String, cell: String) {
        #expect(
            CSV.encode(header: ["a", "b", "c"], rows: [[JSON(text), .null, JSON(-1.5)]]).text
                == "a,b,c\n\(cell),,-1.5\n")
    }
}
