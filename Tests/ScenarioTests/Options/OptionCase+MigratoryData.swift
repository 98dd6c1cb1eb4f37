extension OptionCase {
    static let migratoryData: [OptionCase] = {
        let outage = crashed("hub", at: "3s", for: "8s")
        let three = "{duration: 4s, nodes: {hub: {count: 3}}}"
        let guaranteed = "hub.delivery = guaranteed"
        let stranger = "nodes: {hub2: {role: server}}"
        let history = """
            nodes: {late: {role: client}}
            timeline: [{at: 5s, who: late, do: connect}, {at: 5s, who: late, do: subscribe, subject: /a, history: 5}]
            """
        let basic = "hub.entitlement = basic"
        let ruled = "nodes: {hub: {options: {entitlement: rules, entitlement_rules: {}}}}"
        let signed = "hub.entitlement = jwt"
        let permitted = "app.jwt = {all: /a}"
        let slow = "app.quick_reconnect_max_retries = 0"
        let flood = """
            timeline:
              - {at: 3s, who: app.1, do: freeze, for: 4s}
              - {at: 4s, every: 100ms, times: 12, who: app.0, do: publish, subject: /a, size: 60kB}
            """
        let script = """
            nodes: {probe: {role: peer}}
            timeline: [{at: 3s, who: probe, do: request, path: "/rest/consume?subject=/a", sign: valid}]
            """
        return [
            OptionCase(.changes, "hub.cluster = other"),
            OptionCase(.changes, "hub.delivery = guaranteed"),
            OptionCase(.refused, "hub.delivery = guaranteed", stranger),
            OptionCase(.changes, "hub.cluster_seed_member_count = 1", three, guaranteed),
            OptionCase(.idle, "hub.cluster_seed_member_count = 1", three),
            OptionCase(.idle, "hub.cluster_seed_member_count = 9", three, guaranteed),
            OptionCase(.changes, "hub.subject_groups = 2"),
            OptionCase(.refused, "hub.subject_groups = 2", stranger),
            OptionCase(.changes, "hub.member_timeout = 1s", three),
            OptionCase(.refused, "hub.member_timeout = 1ms"),
            OptionCase(.refused, "hub.member_timeout = 1s", stranger),
            OptionCase(.changes, "hub.max_cached_messages_per_subject = 1", guaranteed, history),
            OptionCase(.idle, "hub.max_cached_messages_per_subject = 1", history),
            OptionCase(.changes, "hub.cache_expire_time = 1s", guaranteed, history),
            OptionCase(.idle, "hub.cache_expire_time = 1s", history),
            OptionCase(.changes, "hub.entitlement = jwt"),
            OptionCase(.warned, "hub.entitlement = basic"),
            OptionCase(.refused, "hub.entitlement = rules"),
            OptionCase(.changes, "hub.entitlement_allow_token = t", basic, "app.entitlement_token = t"),
            OptionCase(.idle, "hub.entitlement_allow_token = t", signed, permitted),
            OptionCase(.changes, "hub.entitlement_rules = {t: {}}", ruled, "app.entitlement_token = t"),
            OptionCase(.idle, "hub.entitlement_rules = {t: {}}", basic, "app.entitlement_token = t"),
            OptionCase(.changes, "hub.secret = other", signed, permitted),
            OptionCase(.idle, "hub.secret = other", permitted),
            OptionCase(.changes, "hub.token_notice = 1s", signed, permitted, "app.jwt.expires_in = 10s"),
            OptionCase(.idle, "hub.token_notice = 6s", signed, permitted, "app.jwt.expires_in = 10s"),
            OptionCase(.idle, "hub.token_notice = 1s", permitted, "app.jwt.expires_in = 10s"),
            OptionCase(.changes, "hub.max_message_size = 10B"),
            OptionCase(.changes, "hub.max_subjects = 1"),
            OptionCase(.changes, "hub.keep_alive = 2s"),
            OptionCase(.changes, "hub.rest_enable = false", script),
            OptionCase(.changes, "hub.accept_queue = 1", frozen("hub")),
            OptionCase(.idle, "hub.accept_queue = 1"),
            OptionCase(.changes, "hub.max_connections = 1"),
            OptionCase(.changes, "hub.send_buffer = 1kB", flood),
            OptionCase(.changes, "hub.on_overflow = drop", "hub.send_buffer = 1kB", flood),
            OptionCase(.changes, "app.servers = hub.2", three),
            OptionCase(.changes, "app.transport = http"),
            OptionCase(.changes, "app.encryption = true"),
            OptionCase(.changes, "app.http_headers = {X-A: b}"),
            OptionCase(.changes, "app.entitlement_token = t", basic),
            OptionCase(.warned, "app.entitlement_token = t"),
            OptionCase(.changes, "app.jwt = {all: /a}", signed),
            OptionCase(.warned, "app.jwt = {all: /a}"),
            OptionCase(.changes, "app.jwt.expires_in = 10s", signed, permitted),
            OptionCase(.changes, "app.jwt.renew = false", signed, permitted, "app.jwt.expires_in = 10s"),
            OptionCase(.changes, "app.jwt.secret = other", signed, permitted),
            OptionCase(.changes, "app.external_token = t"),
            OptionCase(.changes, "app.log_level = info"),
            OptionCase(.changes, "app.notify_after_failed_connection_attempts = 2", outage),
            OptionCase(.changes, "app.quick_reconnect_max_retries = 0", outage),
            OptionCase(.changes, "app.quick_reconnect_initial_delay = 1s", outage),
            OptionCase(.idle, "app.quick_reconnect_initial_delay = 1s", outage, slow),
            OptionCase(
                .changes, "app.quick_reconnect_initial_delay = 1s", outage, slow,
                "timeline: [{who: app, do: set_quick_reconnect_max_retries, quick_reconnect_max_retries: 1}]"),
            OptionCase(
                .changes, "app.reconnect_policy = constant_window_backoff", outage, slow,
                "app.reconnect_time_interval = 1s"),
            OptionCase(.changes, "app.reconnect_time_interval = 1s", outage, slow),
            OptionCase(.changes, "app.reconnect_max_delay = 1s", outage, slow),
            OptionCase(
                .idle, "app.reconnect_max_delay = 1s", outage, slow, "app.reconnect_policy = constant_window_backoff"),
            OptionCase(.changes, "app.connect_timeout = 1ms"),
            OptionCase(.changes, "app.publish_timeout = 1ms"),
            OptionCase(.changes, "probe.secret = other", script),
            OptionCase(
                .changes, "hub.entitlement_rules.t.sub = /a", ruled, "hub.entitlement_rules.t = {}",
                "app.entitlement_token = t"),
            OptionCase(.changes, "app.jwt.sub = /b", signed, permitted),
            OptionCase(
                .changes, "hub.entitlement_rules.t.pub = /a", ruled, "hub.entitlement_rules.t = {}",
                "app.entitlement_token = t"),
            OptionCase(.changes, "app.jwt.pub = /b", signed, permitted),
            OptionCase(
                .changes, "hub.entitlement_rules.t.all = /a", ruled, "hub.entitlement_rules.t = {}",
                "app.entitlement_token = t"),
            OptionCase(.changes, "app.jwt.all = /b", signed, permitted),
        ].appending(allowedOrigins(of: "hub")).on(
            """
            protocol: migratorydata
            duration: 12s
            nodes: {hub: {role: server}, app: {role: client, count: 2, link: {latency: 5ms}}}
            timeline:
              - {who: app, do: connect}
              - {who: app, do: subscribe, subject: [/a, /b]}
              - {at: 2s, burst: 2, who: app.0, do: publish, subject: /a, size: 100B}
            """)
    }()
}
