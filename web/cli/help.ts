export const HELP = `Unmixes pictures, tables and sound.

  minrange separate FILE... --out DIR      fit a model, and write the sources and model.json
  minrange apply MODEL FILE... --out DIR   use a model.json, or a mixing matrix as CSV, on other files
  minrange inspect FILE...                 print, as JSON, how the files are read

Writing (separate, apply)
  -o, --out DIR          made if need be
  --force                replace existing files, but never an input
  --format F             png, png16 or tiff for pictures; csv, npy or wav for signals
  --remove LIST          also write the inputs without these sources, as in 1,3 or 2-4
  --matrices             also write both matrices as CSV
  --zip                  write everything into one minrange.zip

Reading (all commands)
  --columns LIST         the columns, pages or channels to use: names, numbers or ranges
  --colour-planes        take the red, green and blue planes as the mixtures
  --separator S          comma, semicolon, tab, space or bar
  --decimal D            point or comma
  --header yes|no        whether the table names its columns
  --channels-in C        columns or rows

Fitting (separate). Whatever is not given is chosen from the data.
  --method M             auto (the default), range or avosica
  --sources P            keep the P most structured sources
  --estimator E          for auto: range, deflation, learned or edges
  --m M                  how many outer samples at each end the range averages
  --coverage Q           set m so that the range reaches this quantile...
  --confidence C         ...with this probability
  --beta B, --tau T      for avosica: the shrinking of the angle, and the number of sweeps
  --region R             fit on FROM,TO or LEFT,TOP,RIGHT,BOTTOM, as fractions from 0 to 1
  --highpass N|off       signals: the window, in samples, of the filter that removes drift
  --tone T               pictures: stored, linear or density (also for apply with a matrix)
  --align A              pictures: off, direct or mirrored (also for apply)
  --block N              pictures: the side of the blocks whose edges are fitted
  --tinted yes|no        pictures: a matrix for each colour plane

  -h, --help, --version

Exit status: 0 if a result was written, 1 for a refusal, 2 for a wrong call.`;
