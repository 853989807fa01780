\name{findings}
\alias{findings}
\alias{check_file}
\alias{check_project}
\title{Look for likely mistakes}
\description{
\code{findings} runs \command{rastaserver check}. The addins \code{check_file} and \code{check_project}
save the open file or all files, check them, and fill RStudio's Markers pane.
}
\usage{
findings(paths)
check_file()
check_project()
}
\arguments{
\item{paths}{Files and folders.}
}
\details{
The program is the option \code{rastaserver.path}, or else \command{rastaserver} on the \env{PATH} or in
\file{~/.local/bin}. Its first run downloads a model of about 600 MB.
}
\value{
A list of findings, each a list with \code{path}, \code{line}, \code{column}, \code{end_line},
\code{end_column}, \code{code}, \code{severity}, \code{message}, \code{confidence} and \code{replacements}.
}
