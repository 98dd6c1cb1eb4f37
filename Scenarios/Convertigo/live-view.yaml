name: A live view follows what other devices write
protocol: convertigo
duration: 1m

nodes:
  hub:
    role: server
    options:
      databases:
        sales:
          access: open
          documents:
            body:
              _id: _design/app
              views: {by_till: {map: "function (sale) { emit(sale.till, sale.cents); }", reduce: _sum}}
  till: {role: client, count: 3, link: wifi, options: {default_database: sales}}
  office: {role: client, link: lte, options: {default_database: sales}}

timeline:
  - {at: 1s, who: till, do: call, requestable: "fs://.replicate_push", params: {continuous: true}}
  - {at: 1s, who: office, do: call, requestable: "fs://.replicate_pull", params: {continuous: true},
     then: {requestable: "fs://.view", params: {ddoc: app, view: by_till, group: true, __live: totals}}}
  - {at: 5s, every: 2s, times: 10, who: till, do: call, requestable: "fs://.post", params: {till: till $index, cents: 150}}

expect:
  - {who: office, event: reply, where: {source: live, data.count: 3, data.rows.2.key: till 2, data.rows.2.value: 1500}}
  - {who: office, event: indexed, where: {documents: "> 3"}, count: 0}
