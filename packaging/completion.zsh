#compdef mrsql

_arguments -s \
  '*'{-e+,--execute=}'[run this SQL]:SQL:' \
  '*'{-f+,--file=}'[run this script]:script:_files' \
  '*'{-D+,--define=}'[the value of a parameter]:NAME=VALUE:' \
  '--dialect=[how to read the SQL]:dialect:(mrsql hive)' \
  '*--hivevar=[a Hive variable]:NAME=VALUE:' \
  '*--hiveconf=[a Hive setting]:KEY=VALUE:' \
  {-d+,--delimiter=}'[what separates fields]:delimiter:' \
  '--header[the first row names the columns]' \
  '--no-header[the first row is data]' \
  '--skip=[lines to skip]:lines:' \
  '--null=[text to read as NULL]:text:' \
  '--encoding=[encoding of the input]:encoding:' \
  '--on-error=[what to do with a malformed row]:action:(fail skip)' \
  {-O+,--format=}'[output format]:format:(table tsv csv excel json jsonl markdown)' \
  {-H,--print-header}'[print a header row]' \
  '--no-print-header[print no header row]' \
  {-o+,--output=}'[output file or job folder]:path:_files' \
  '--merge[write the parts to one file]' \
  '--overwrite[replace a job folder even if that drops partitions]' \
  '--reducers=[parts for DISTRIBUTE BY]:count:' \
  {-j+,--threads=}'[number of threads]:count:' \
  '--memory=[spill beyond this]:size:' \
  '--temp-dir=[where to spill]:folder:_files -/' \
  '--engine=[where the jobs run]:engine:(local hadoop spark)' \
  '*--engine-option=[a setting for the engine]:KEY=VALUE:' \
  '--split-size=[input of one map task]:size:' \
  '--simd=[instruction set]:set:(scalar avx2 avx512 neon)' \
  '--stats[print counters]' \
  '--timer[print times]' \
  {-q,--quiet}'[no notes, progress or summary]' \
  '(- *)'{-h,--help}'[show help]' \
  '(- *)--version[show the version]' \
  '*:script or data:_files'
