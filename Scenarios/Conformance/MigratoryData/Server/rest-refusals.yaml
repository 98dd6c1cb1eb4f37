name: REST says why it refuses a message
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, sign: valid, path: "/rest/produce?subject=no-slash", data: x}
  - {who: probe, do: expect, frame: response, match: {status: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: request, sign: valid, method: POST, path: "/rest/produce?subject=/refused"}
  - {who: probe, do: expect, frame: response, match: {status: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: request, sign: valid, path: "/rest/produce?subject=/refused", size: 65537B}
  - {who: probe, do: expect, frame: response, match: {status: MESSAGE_SIZE_LIMIT_EXCEEDED},
     rule: migratorydata.publish.valid}
  - {who: probe, do: request, sign: forged, path: "/rest/produce?subject=/refused", data: x}
  - {who: probe, do: expect, frame: response, match: {status: DENY}, rule: migratorydata.entitlement.enforced}
