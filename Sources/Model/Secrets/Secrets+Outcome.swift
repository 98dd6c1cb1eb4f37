import SquallCore

/// An outcome is masked once it is complete, on its way to a report, a finding or an error of the library.
extension Secrets {
    package func masking(_ outcome: Outcome) -> Outcome {
        var masked = outcome
        masked.verdicts = outcome.verdicts.map { Verdict($0, masking: self) }
        masked.warnings = outcome.warnings.map(masking)
        masked.stories = outcome.stories.mapValues(masking)
        masked.interruption = outcome.interruption.map(masking)
        for index in outcome.rules.indices { masked.rules[index].examples = outcome.rules[index].examples.map(masking) }
        masked.programs = outcome.programs.map(masking)
        masked.errors = outcome.errors.map { error in
            var summary = ErrorSummary(
                code: error.code, node: error.node, first: error.first, message: masking(error.message))
            summary.count = error.count
            return summary
        }
        return masked
    }

    package func masking(_ interruption: Outcome.Interruption) -> Outcome.Interruption {
        if case .invalid(let diagnostic) = interruption { .invalid(masking(diagnostic)) } else { interruption }
    }

    private func masking(_ program: ProgramOutcome) -> ProgramOutcome {
        var masked = program
        masked.command = masking(program.command)
        // A line is cut short only now, or a part of a secret might be left.
        masked.lastLines = program.lastLines.map { String(masking($0).prefix(1000)) }
        masked.remarks = program.remarks.map { masking($0) }
        return masked
    }

    package func masking(_ violation: Violation) -> Violation {
        Violation(
            rule: violation.rule, party: violation.party, time: violation.time, message: masking(violation.message),
            wire: violation.wire.map(masking))
    }

    package func masking(_ message: WireMessage) -> WireMessage {
        WireMessage(
            message.kind, code: Int(message.code), masking(message.content), from: message.sender, at: message.time)
    }

    package func masking(_ story: [StoryEntry]) -> [StoryEntry] {
        story.map { entry in
            var masked = entry
            masked.text = masking(entry.text)
            return masked
        }
    }
}

extension Verdict {
    fileprivate init(_ verdict: Verdict, masking secrets: Secrets) {
        // Only the line of one that failed is shown.
        position = verdict.passed ? verdict.position : secrets.masking(verdict.position)
        expected = secrets.masking(verdict.expected)
        seen = secrets.masking(verdict.seen)
        passed = verdict.passed
        lead = verdict.lead
        // The limit may be the secret.
        figures = expected == verdict.expected ? verdict.figures : nil
    }
}
