#include "daemon/service/runtime/command_handler.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <memory>
#include <set>
#include <stdexcept>
#include <utility>

#include "daemon/common/log.h"
#include "daemon/devices/devices.h"
#include "daemon/job/name.h"

namespace gimpsd::service {
namespace {

using control::Command;
using control::Verb;
using primenet::Assignment;
using primenet::Worktodo;
using store::Store;

std::string as_text(const std::vector<std::string>& lines) { return fmt::to_string(fmt::join(lines, "\n")); }

}  // namespace

void CommandHandler::execute(const Command& command, const Answer& answer) {
  switch (command.verb) {
    case Verb::pause:
    case Verb::resume:
    case Verb::finish:
      return set_duty(command, answer);
    case Verb::add:
      return add(command, answer);
    case Verb::unreserve:
      return unreserve(command, answer);
    case Verb::resend:
      return resend(command, answer);
    case Verb::status:
      throw std::invalid_argument("status is not an order");
  }
}

std::vector<size_t> CommandHandler::chosen_devices(const Command& command) const {
  const auto names = [](const std::string& selector, const DeviceSetup& device) {
    return selector == device.record.id || selects(selector, device.info);
  };
  for (const std::string& selector : command.devices) {
    if (std::ranges::any_of(setup_.devices, [&](const auto& device) { return names(selector, device); })) continue;
    throw std::invalid_argument(
        fmt::format("the service uses no device \"{:.60}\"; `gimpsd status` lists those that it does", selector));
  }
  std::vector<size_t> chosen;
  for (size_t d = 0; d < setup_.devices.size(); ++d) {
    const auto is_named = [&](const std::string& selector) { return names(selector, setup_.devices[d]); };
    if (command.devices.empty() || std::ranges::any_of(command.devices, is_named)) chosen.push_back(d);
  }
  return chosen;
}

void CommandHandler::set_duty(const Command& command, const Answer& answer) {
  std::vector<std::string> lines;
  for (const size_t d : chosen_devices(command)) {
    ManagedDevice& card = managed_[d];
    const char* effect = nullptr;
    if (command.verb == Verb::pause) {
      card.notes.paused = true;
      effect = "saves its work and pauses, until `gimpsd resume`";
    } else if (command.verb == Verb::finish) {
      card.notes.finishing = true;
      effect = "finishes its queue and fetches no more work, until `gimpsd resume`";
    } else {
      card.notes.paused = card.notes.finishing = false;
      card.health.reset();
      effect = scheduler_.pause_reason(d) ? "resumes after its daily pause" : "resumes";
    }
    lines.push_back(fmt::format("{} {}", describe(setup_.devices[d].info), effect));
  }
  async_store_.save_notes([this, text = as_text(lines), answer](bool made) { conclude(made, text, answer); });
}

void CommandHandler::add(const Command& command, const Answer& answer) {
  if (command.line.find_first_of("\r\n") != std::string::npos) throw std::invalid_argument("give one line at a time");
  const Assignment work = primenet::parse_assignment(command.line);
  if (const auto reason = why_not_runnable(work)) throw std::invalid_argument(*reason);
  std::string section;
  if (!command.devices.empty()) {
    const std::vector<size_t> chosen = chosen_devices(command);
    if (chosen.size() > 1) throw std::invalid_argument("a line goes to one device's queue; give --device once");
    section = fmt::format("[Worker #{}]\n", setup_.devices[chosen.front()].record.worker + 1);
  }
  change(
      "add a line to worktodo.txt",
      [addition = Worktodo(section + command.line + "\n"), work, name = describe(work)](Store& store) {
        if (store.has_result(work) && !work.aid.empty()) return "The " + name + " has its result already";
        return store.add(addition) ? "Added the " + name : "worktodo.txt has the " + name + " already";
      },
      answer);
}

void CommandHandler::unreserve(const Command& command, const Answer& answer) {
  if (!setup_.settings.online()) throw std::invalid_argument("the service is offline, so it can give nothing back");
  const std::vector<size_t> devices = chosen_devices(command);
  const store::Snapshot& view = async_store_.view();
  const auto is_wanted = [&](const Worktodo::Line& line) {
    const auto is_its_device = [&](size_t d) { return setup_.devices[d].record.worker == line.worker; };
    if (!command.devices.empty() && std::ranges::none_of(devices, is_its_device)) return false;
    if (!command.exponents.empty()) return std::ranges::count(command.exponents, line.assignment->exponent) > 0;
    if (line.kind != Worktodo::Line::Kind::runnable) return true;
    const std::string name = job::name(*line.assignment);
    const auto files = view.survey->jobs.find(name);
    return !scheduler_.claimed(name) && (files == view.survey->jobs.end() || files->second.fraction == 0);
  };
  std::vector<Assignment> wanted;
  std::vector<Worktodo::Line> for_mersenne_ca;
  const bool has_mersenne_ca = !setup_.settings.primenet.mersenne_ca().empty();
  std::set<uint32_t> found;
  for (const Worktodo::Line& line : view.worktodo->lines()) {
    if (!line.assignment) continue;
    const bool is_from_mersenne_ca = has_mersenne_ca && line.worker && mersenne_ca::hands_out(*line.assignment);
    if ((line.assignment->aid.empty() && !is_from_mersenne_ca) || !is_wanted(line)) continue;
    is_from_mersenne_ca ? for_mersenne_ca.push_back(line) : wanted.push_back(*line.assignment);
    found.insert(line.assignment->exponent);
  }
  for (const uint32_t p : command.exponents) {
    if (found.contains(p)) continue;
    throw std::invalid_argument(
        fmt::format("{} has no assignment of M{}", command.devices.empty() ? "worktodo.txt" : "that queue", p));
  }
  const bool refills = std::ranges::any_of(devices, [&](size_t d) { return !managed_[d].notes.finishing; });

  change(
      "give work back",
      [wanted, for_mersenne_ca, refills](Store& store) {
        std::vector<std::string> lines;
        for (const Assignment& work : wanted) {
          store.give_back(work.aid);
          store.drop(work);
          lines.push_back("Giving back the " + describe(work));
        }
        if (!for_mersenne_ca.empty()) {
          store.give_back_to_mersenne_ca(for_mersenne_ca);
          lines.push_back(fmt::format("Giving back {} of mersenne.ca's lines, once no other waits in the same queue",
                                      for_mersenne_ca.size()));
        }
        if (lines.empty()) return std::string("No assignment is waiting to begin");
        if (refills) lines.emplace_back("Other work will be fetched; `gimpsd finish` prevents that");
        return as_text(lines);
      },
      answer);
}

void CommandHandler::resend(const Command& command, const Answer& answer) {
  for (const uint32_t p : command.exponents) {
    const auto is_held = [p](const auto& record) { return record.result.exponent == p && record.may_be_released(); };
    if (std::ranges::none_of(*async_store_.view().open_results, is_held))
      throw std::invalid_argument(fmt::format("nothing of M{} is held", p));
  }
  change(
      "release what is held", [exponents = command.exponents](Store& store) { return store.release_held(exponents); },
      answer);
}

void CommandHandler::change(const std::string& what, std::function<std::string(Store&)> change, const Answer& answer) {
  const auto text = std::make_shared<std::string>();
  async_store_.change(
      what, [text, change = std::move(change)](Store& store) { *text = change(store); },
      [this, text, answer](bool made) { conclude(made, *text, answer); });
}

void CommandHandler::conclude(bool made, const std::string& text, const Answer& answer) const {
  using enum control::Reply::Outcome;
  const std::vector<std::string>& troubles = async_store_.view().troubles;
  if (!made)
    return answer({failed, troubles.empty() ? "another program has locked worktodo.txt; try again" : troubles.front()});
  log::info("On request: {}", boost::replace_all_copy(text, "\n", "; "));
  answer({done, text});
}

}  // namespace gimpsd::service
