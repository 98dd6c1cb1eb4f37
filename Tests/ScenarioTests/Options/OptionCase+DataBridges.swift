extension OptionCase {
    static let dataBridges: [OptionCase] = {
        let outage = crashed("hub", at: "5s", for: "8s")
        let late = crashed("hub", at: "0s", for: "1s")
        let others = "nodes: {hub2: {role: router}}"
        let flood = """
            timeline:
              - {at: 5s, who: app, do: freeze, for: 5s}
              - {at: 6s, every: 1s, times: 4, who: api, do: publish, channel: b, event: e, size: 250kB}
            """
        let script = """
            nodes: {probe: {role: peer}}
            timeline: [{who: probe, do: request, path: /auth, data: "{}", sign: valid}]
            """
        return [
            OptionCase(.changes, "hub.key = other"),
            OptionCase(.changes, "hub.secret = other"),
            OptionCase(.changes, "hub.keys = {other: {}}", "app.key = other"),
            OptionCase(.changes, "hub.keys.app-key.publish = false"),
            OptionCase(.changes, "hub.keys.app-key.rpc = false"),
            OptionCase(.changes, "hub.keys.app-key.secret = other"),
            OptionCase(.changes, "hub.callee_queue = 0"),
            OptionCase(.changes, "hub.cf_queue = 0"),
            OptionCase(.changes, "hub.caller_queue = 0"),
            OptionCase(.changes, "hub.socket_rate_limit = 1"),
            OptionCase(.changes, "hub.rate_limit = 1"),
            OptionCase(.changes, "hub.ping_interval = 5s"),
            OptionCase(.warned, "hub.ping_interval = 1500us"),
            OptionCase(.changes, "hub.ping_timeout = 5s"),
            OptionCase(.warned, "hub.ping_timeout = 1500us"),
            OptionCase(.changes, "hub.max_channels = 1"),
            OptionCase(.changes, "hub.max_message_size = 1kB"),
            OptionCase(.idle, "hub.port = 6001"),
            OptionCase(.changes, "hub.accept_queue = 1", frozen("hub")),
            OptionCase(.idle, "hub.accept_queue = 1"),
            OptionCase(.changes, "hub.max_connections = 0"),
            OptionCase(.changes, "hub.send_buffer = 1kB", flood),
            OptionCase(.changes, "hub.on_overflow = drop", "hub.send_buffer = 1kB", flood),
            OptionCase(.changes, "app.secret = other"),
            OptionCase(.idle, "app.secret = other", "app.access_token = empty"),
            OptionCase(.changes, "app.access_token = forged"),
            OptionCase(.changes, "app.token_publish = false"),
            OptionCase(.idle, "app.token_publish = false", "app.access_token = none"),
            OptionCase(.changes, "app.cf_enable = false"),
            OptionCase(.changes, "app.cf = {g: {}}", "timeline: [{at: 5s, who: api, do: call, to: app, function: g}]"),
            OptionCase(
                .idle, "app.cf = {g: {}}", "app.cf_enable = false",
                "timeline: [{at: 5s, who: api, do: call, to: app, function: g}]"),
            OptionCase(.changes, "api.secret = other"),
            OptionCase(.changes, "api.rpc = {t: {}}"),
            OptionCase(.warned, "api.rpc = {'no name': {}}"),
            OptionCase(.changes, "probe.key = other", script),
            OptionCase(.changes, "probe.secret = other", script),
            OptionCase(.changes, "app.routers = hub2", others),
            OptionCase(.changes, "app.key = other"),
            OptionCase(.changes, "app.auth_url = /other"),
            OptionCase(.changes, "app.encrypted = true"),
            OptionCase(.changes, "app.engine_io = 4"),
            OptionCase(.changes, "app.retry_first_login = true", late),
            OptionCase(.idle, "app.retry_first_login = true", late, "app.auto_reconnect = false"),
            OptionCase(.changes, "app.sysid = ann"),
            OptionCase(.changes, "app.auto_reconnect = false", outage),
            OptionCase(.changes, "app.max_reconnection_retries = 0", outage),
            OptionCase(.idle, "app.max_reconnection_retries = 0", outage, "app.auto_reconnect = false"),
            OptionCase(.changes, "app.min_reconnection_delay = 1s", outage),
            OptionCase(.idle, "app.min_reconnection_delay = 1s", outage, "app.auto_reconnect = false"),
            OptionCase(.changes, "app.max_reconnection_delay = 1s", outage, "app.min_reconnection_delay = 1s"),
            OptionCase(.warned, "app.max_reconnection_delay = 2s"),
            OptionCase(.changes, "app.reconnection_delay_grow_factor = 2", outage, "app.min_reconnection_delay = 1s"),
            OptionCase(.warned, "app.reconnection_delay_grow_factor = 0.5"),
            OptionCase(.changes, "app.min_uptime = 1s"),
            OptionCase(.changes, "app.connect_timeout = 1s", frozen("hub")),
            OptionCase(.changes, "app.prefix_router_codes = true", "hub.caller_queue = 0"),
            OptionCase(.changes, "app.cf.f.reply = x"),
            OptionCase(.idle, "app.cf.f.reply = x", "app.cf.f.silent = true"),
            OptionCase(.changes, "app.cf.f.echo = true"),
            OptionCase(.idle, "app.cf.f.echo = true", "app.cf.f.silent = true"),
            OptionCase(.changes, "app.cf.f.parts = [x]"),
            OptionCase(.changes, "app.cf.f.delay = 1s"),
            OptionCase(.changes, "app.cf.f.gap = 1s", "app.cf.f.parts = [x]"),
            OptionCase(.changes, "app.cf.f.exception = X"),
            OptionCase(.idle, "app.cf.f.exception = X", "app.cf.f.silent = true"),
            OptionCase(.changes, "app.cf.f.message = x", "app.cf.f.exception = X"),
            OptionCase(.changes, "app.cf.f.silent = true"),
            OptionCase(.changes, "app.cf.f.tracker = true"),
            OptionCase(.changes, "api.routers = hub2", others),
            OptionCase(.changes, "api.key = other"),
            OptionCase(.changes, "api.auth_url = /other"),
            OptionCase(.changes, "api.encrypted = true"),
            OptionCase(.changes, "api.engine_io = 4"),
            OptionCase(.changes, "api.retry_first_login = false", late),
            OptionCase(.idle, "api.retry_first_login = false", late, "api.auto_reconnect = false"),
            OptionCase(
                .changes, "api.sysid = ann",
                "timeline: [{at: 3s, who: api, do: publish, channel: 'prs:a', event: e, data: y}]"),
            OptionCase(.changes, "api.auto_reconnect = false", outage),
            OptionCase(.changes, "api.max_reconnection_retries = 0", outage),
            OptionCase(.idle, "api.max_reconnection_retries = 0", outage, "api.auto_reconnect = false"),
            OptionCase(.changes, "api.min_reconnection_delay = 1s", outage),
            OptionCase(.idle, "api.min_reconnection_delay = 1s", outage, "api.auto_reconnect = false"),
            OptionCase(.changes, "api.max_reconnection_delay = 1s", outage, "api.min_reconnection_delay = 1s"),
            OptionCase(.warned, "api.max_reconnection_delay = 2s"),
            OptionCase(.changes, "api.reconnection_delay_grow_factor = 2", outage, "api.min_reconnection_delay = 1s"),
            OptionCase(.warned, "api.reconnection_delay_grow_factor = 0.5"),
            OptionCase(.changes, "api.min_uptime = 1s"),
            OptionCase(.changes, "api.connect_timeout = 1s", frozen("hub")),
            OptionCase(.changes, "api.prefix_router_codes = true", "hub.caller_queue = 0"),
            OptionCase(.changes, "api.rpc.s.f.reply = x"),
            OptionCase(.idle, "api.rpc.s.f.reply = x", "api.rpc.s.f.silent = true"),
            OptionCase(.changes, "api.rpc.s.f.echo = true"),
            OptionCase(.idle, "api.rpc.s.f.echo = true", "api.rpc.s.f.silent = true"),
            OptionCase(.changes, "api.rpc.s.f.parts = [x]"),
            OptionCase(.changes, "api.rpc.s.f.delay = 1s"),
            OptionCase(.changes, "api.rpc.s.f.gap = 1s", "api.rpc.s.f.parts = [x]"),
            OptionCase(.changes, "api.rpc.s.f.exception = X"),
            OptionCase(.idle, "api.rpc.s.f.exception = X", "api.rpc.s.f.silent = true"),
            OptionCase(.changes, "api.rpc.s.f.message = x", "api.rpc.s.f.exception = X"),
            OptionCase(.changes, "api.rpc.s.f.silent = true"),
            OptionCase(.changes, "api.rpc.s.f.tracker = true"),
        ].appending(allowedOrigins(of: "hub")).on(
            """
            protocol: databridges
            duration: 15s
            nodes:
              hub: {role: router}
              api: {role: backend, options: {rpc: {s: {f: {}}}}}
              app: {role: client, link: {latency: 5ms}, options: {cf: {f: {}}}}
            timeline:
              - {who: app, do: connect}
              - {at: 2s, who: [api, app], do: subscribe, channel: "prs:a"}
              - {at: 2s, who: app, do: subscribe, channel: b}
              - {at: 3s, burst: 2, who: app, do: publish, channel: b, event: e, size: 2kB}
              - {at: 3s, who: app, do: publish, channel: "prs:a", event: e, data: x}
              - {at: 4s, who: app, do: call, server: s, function: f, data: x}
              - {at: 4s, who: api, do: call, to: app, function: f, data: x}
            """)
    }()
}
