import SquallCore

/// Turns scenario files into checked plans.
package struct ScenarioLoader {
    package let protocols: [ProtocolDescription]
    /// Values for the parameters that a scenario declares, and for paths into its nodes and links.
    package var parameters: [String: String] = [:]
    /// Values that are secrets wherever they are used.
    package var secrets: [String] = []
    /// Replaces the scenario's own.
    package var seed: UInt64?
    /// Whether a scenario may leave out its duration.
    package var allowsOpenEnd: Bool = false
    package var consent: ProgramConsent = ProgramConsent()
    /// Where nodes have descriptions of their own, with other Swift code in each.
    var protocolsByNode: [String: ProtocolDescription] = [:]
    let read: (String) throws -> [UInt8]

    package init(protocols: [ProtocolDescription], read: @escaping (String) throws -> [UInt8]) {
        self.protocols = protocols
        self.read = read
    }

    /// Throws only if the file itself cannot be read.
    package func load(_ path: String) throws -> Scenario {
        let contents = try read(path)
        return scenario(path) { includes throws(Diagnostic) in try includes.document(FilePath(path), contents: contents)
        }
    }

    func scenario(_ path: String, from source: (inout Includes) throws(Diagnostic) -> YAMLNode) -> Scenario {
        var includes = Includes(read: read)
        var scenarioReader = ScenarioReader(
            Environment(consent: consent, secretSearch: SecretSearch(protocols, given: secrets)))
        let reader = scenarioReader.reader
        var root: YAMLNode?
        var outline: Outline?
        do {
            let document = consent.applied(to: try source(&includes).setting(parameters))
            includes.diagnostics.forEach(reader.report)
            root = document
            outline = scenarioReader.outline(document, defaultName: FilePath(path).stem, options: self)
        } catch {
            for contents in includes.contents { reader.environment.secretSearch.search(unparsed: contents) }
            reader.report(error)
        }
        return Scenario(path: path, includes: includes.files, root: root, finishing: outline, with: scenarioReader)
    }
}
