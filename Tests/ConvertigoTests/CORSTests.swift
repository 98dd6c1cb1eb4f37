import TestSupport
import Testing

/// The policy is the same in every protocol. Tests/Interop/test_browsers.py has a browser read its headers.
struct CORSTests {
    private func ask(_ method: String, _ headers: String, allowing origins: String = "", gets status: Int) throws {
        let options = origins.isEmpty ? "" : "allowed_origins: \(origins)"
        let path = method == "OPTIONS" ? "/c/projects/p/.json" : "/c/fullsync/db"
        let steps = [
            "who: page, do: request, method: \(method), path: \(path), headers: {\(headers)}",
            "who: page, do: expect, frame: response, code: \(status)",
        ]
        let run = try play(hub("databases: {db: {access: open}}, \(options)") + "page: {role: peer}", steps)
        #expect(run.events("done").count == 1 && run.events("session").isEmpty && run.outcome.broken.isEmpty)
    }

    private func preflight(from origin: String, allowing origins: String = "", gets status: Int) throws {
        try ask("OPTIONS", "Origin: '\(origin)', Access-Control-Request-Method: POST", allowing: origins, gets: status)
    }

    @Test(
        arguments: [
            "http://localhost", "https://localhost:8443", "http://app.localhost:3000", "http://127.0.0.1:1",
            "http://127.255.0.9", "http://[::1]", "http://[::1]:8080",
        ])
    func loopbackOriginsAreAllowed(origin: String) throws { try preflight(from: origin, gets: 204) }

    @Test(
        arguments: [
            "http://localhost.example.com", "http://notlocalhost", "http://127.0.0.1.example.com", "http://128.0.0.1",
            "http://127.0.0.256", "http://127.example.0.1", "http://localhost@example.com",
            "http://example.com/.localhost",
            "http://example.com#.localhost", "http://localhost:80.example.com", "http://localhost:",
            "http://.localhost",
            "http://example.com, http://a.localhost", "http://[::2]", "http://[::1", "ftp://localhost", "localhost",
            "http://", "null", "*",
        ])
    func othersAreNot(origin: String) throws { try preflight(from: origin, gets: 403) }

    @Test(
        arguments: [
            ("'HTTPS://App.example:443'", "https://app.example", 204),
            ("'https://app.example'", "http://app.example", 403),
            ("'https://app.example'", "https://app.example:444", 403),
            ("'https://app.example'", "http://localhost", 204),
            ("['null', 'capacitor://localhost']", "capacitor://localhost", 204), ("'null'", "null", 204),
            ("'*'", "https://app.example", 204),
        ])
    func theOptionAddsOrigins(option: String, origin: String, status: Int) throws {
        try preflight(from: origin, allowing: option, gets: status)
    }

    @Test func aRequestIsTurnedAwayOnlyIfABrowserSentItFromAnotherSite() throws {
        try ask("GET", "Origin: 'https://app.example', Sec-Fetch-Site: cross-site", gets: 403)
        try ask("GET", "Origin: 'https://app.example', Sec-Fetch-Site: same-origin", gets: 200)
        try ask("GET", "Origin: 'https://app.example'", gets: 200)
    }
}
