// SquallDataBridges models dataBridges: channels and remote calls, through a router that every library dials.
//
// `DataBridges.description` lists everything, and is the place to start. Library/ is the vendor's SDK and Router/ its
// server. Wire/ holds the messages and tokens, and Rules/ the checker.
