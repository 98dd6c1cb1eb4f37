// SquallCommands is the command line, which a program starts with `Squall.main(protocols:)`.
//
// Each file of Commands/ declares one `Command`, reads its Arguments/, calls the runner or a feature, and prints
// through Terminal/. Help and the pages of Manual/ are drawn from those declarations. Results/ looks after the folder
// of `--out`, and Shards/ divides a command line among machines, by hand or through Slurm.
