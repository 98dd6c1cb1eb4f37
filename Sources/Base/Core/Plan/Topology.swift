/// The nodes of a scenario and the network between them.
package struct Topology: Sendable {
    package let directory: NodeDirectory
    /// In the order of the directory's entries.
    package let groups: [NodeGroup]
    package let regions: [RegionDistance]

    package init(directory: NodeDirectory, groups: [NodeGroup], regions: [RegionDistance] = []) {
        self.directory = directory
        self.groups = groups
        self.regions = regions
    }

    package func role(of node: NodeID) -> Role { groups[directory.locate(node).group].role }
}

/// The nodes made by one entry under `nodes:`.
package struct NodeGroup: Sendable {
    package let role: Role
    package let options: Late<Settings>
    package let link: Late<Link>
    package let region: Late<String?>
    package let cpu: CPU?

    package init(
        role: Role, options: Late<Settings> = Late(Settings()), link: Late<Link> = Late(.ideal),
        region: Late<String?> = Late(nil), cpu: CPU? = nil
    ) {
        self.role = role
        self.options = options
        self.link = link
        self.region = region
        self.cpu = cpu
    }
}

/// One-way latency added to paths between two regions.
package struct RegionDistance: Sendable {
    package let between: (String, String)
    package let latency: Interval

    package init(between: (String, String), latency: Interval) {
        self.between = between
        self.latency = latency
    }
}

/// What work costs a node.
package struct CPU: Sendable {
    package var cores: Int = 1
    package var perMessage: Interval = .zero
    package var perSend: Interval = .zero
    package var perAccept: Interval = .zero

    package init() {}
}
