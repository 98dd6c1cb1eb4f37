// SquallCapture writes the packets of a run as pcap or pcapng.
//
// `EthernetFramer` and `LinkLayerFrame` give simulated packets real headers. `PcapWriter` writes them as they are, and
// `Annotator` adds names and comments. Reading a capture is the job of Features/Check.
